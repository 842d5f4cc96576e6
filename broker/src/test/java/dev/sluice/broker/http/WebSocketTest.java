package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WebSocketTest extends OneSite {
  private static final String[] HANDSHAKE = {
    "Upgrade: websocket",
    "Connection: Upgrade",
    "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="
  };

  /** The JDK's client. Messages are written with single quotes, and S for the test's stream. */
  private final class Client implements WebSocket.Listener, AutoCloseable {
    final CompletableFuture<Integer> closed = new CompletableFuture<>();
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private final StringBuilder parts = new StringBuilder();
    private final WebSocket socket =
        Site.CLIENT
            .newWebSocketBuilder()
            .buildAsync(URI.create("ws://127.0.0.1:" + site.port() + "/ws"), this)
            .join();

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
      parts.append(part);
      if (last) {
        messages.add(parts.toString());
        parts.setLength(0);
      }
      from.request(1);
      return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
      closed.complete(status);
      return null;
    }

    void send(String message) {
      String json = message.replace('\'', '"').replaceAll("\\bS\\b", stream);
      Contract.check("ClientMessage", Contract.parse(json));
      socket.sendText(json, true).join();
    }

    JsonNode next(String type) throws InterruptedException {
      JsonNode message = Contract.parse(messages.take());
      Contract.check("BrokerMessage", message);
      String its = message.get("type").stringValue();
      if (!its.equals(type) && Set.of("cursor", "notice", "subscribed").contains(its)) {
        return next(type);
      }
      assertThat(its).as("the type of %s", message).isEqualTo(type);
      return message;
    }

    @Override
    public void close() {
      socket.abort();
    }
  }

  @Test
  void readingsSentWithoutWaitingAreEachAcknowledgedAndKeepTheirOrder() throws Exception {
    try (Client client = new Client()) {
      for (int n = 0; n < 400; n++) {
        String key = n % 50 == 0 ? ",'key':'" + n + "'" : "";
        client.send(
            "{'type':'publish','id':%d,'stream':'S','readings':{'n':%d}%s}".formatted(n, n, key));
      }
      Set<Integer> ids = new HashSet<>();
      for (int n = 0; n < 400; n++) {
        ids.add(client.next("stored").get("id").intValue());
      }
      assertThat(ids).hasSize(400);
      client.send("{'type':'publish','stream':'S','readings':{'n':0},'key':'0'}");
      assertThat(client.next("stored").get("retry").booleanValue()).isTrue();
      client.send("{'type':'publish','stream':'S','readings':'400\\n401','columns':['n']}");
      client.next("stored");
    }

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 402));
  }

  @Test
  void aSubscriptionResumesFromTheCursorOfItsLastRows() throws Exception {
    try (Client client = new Client()) {
      client.send("{'type':'subscribe','id':'a','sql':'SELECT * FROM S'}");
      client.next("subscribed");
      site.post(target, Site.counting(0, 2));
      JsonNode first = client.next("rows");
      client.send("{'type':'unsubscribe','id':'a'}");
      client.next("unsubscribed");
      site.post(target, Site.counting(2, 20_000));

      String cursor = first.get("cursor").stringValue();
      client.send(
          "{'type':'subscribe','id':'a','sql':'SELECT * FROM S','to':'now','cursor':'%s'}"
              .formatted(cursor));
      List<JsonNode> rows = new ArrayList<>(first.get("rows").values());
      while (rows.size() < 20_000) {
        rows.addAll(client.next("rows").get("rows").values());
      }
      client.next("end");
      assertThat(rows.stream().map(row -> row + "\n").collect(Collectors.joining()))
          .isEqualTo(Site.counting(0, 20_000));
      client.send("{'type':'subscribe','id':'a','sql':'SELECT * FROM S'}");
      client.next("subscribed");
    }
    Site.await(() -> site.subscribers() == 0);
  }

  @Test
  void aBadMessageIsAnsweredAndTheSocketGoesOn() throws Exception {
    try (Client client = new Client()) {
      client.socket.sendText("{\"type\": ", true).join();
      assertThat(client.next("problem").get("id").isNull()).isTrue();
      client.send("{'type':'subscribe','id':1,'sql':'SELECT * FORM S'}");
      assertThat(client.next("problem").get("column").intValue()).isEqualTo(10);
      client.send("{'type':'publish','id':2,'stream':'S','readings':[{'n':0},7]}");
      assertThat(client.next("problem").get("stored").intValue()).isZero();
      client.send("{'type':'publish','stream':'\\ud800','readings':[{}]}");
      assertThat(client.next("problem").get("detail").stringValue()).contains("surrogate");
      client
          .socket
          .sendText(new String("{\"readings\":[]}".getBytes(UTF_16LE), UTF_8), true)
          .join();
      assertThat(client.next("problem").get("detail").stringValue()).contains("not UTF-8");
      client.send("{'type':'publish','id':3,'stream':'S','readings':[{'é':0}]}");
      client.next("stored");

      client.socket.sendBinary(ByteBuffer.allocate(1), true).join();
      assertThat(client.closed.get()).isEqualTo(1003);
    }
    assertThat(site.stored(stream)).isEqualTo("{\"é\":0}\n");
  }

  @Test
  void aFrameThatIsTooLongOrNeverEndsClosesTheSocketWithItsReason() throws IOException {
    assertThat(closeStatusAfter(0x81, 0xFF, 0, 0, 0, 0, 0x7F, 0, 0, 0)).isEqualTo(1009);
    assertThat(closeStatusAfter(0x81, 0x85, 0, 0, 0, 0, '{')).isEqualTo(1008);
    assertThat(closeStatusAfter(0x81, 0x81, 0, 0, 0, 0, 0xFF)).isEqualTo(1007);
    site.get("/ws").is(426);
  }

  private static int closeStatusAfter(int... frame) throws IOException {
    try (Wire wire = new Wire(site)) {
      assertThat(wire.head("GET /ws", HANDSHAKE).answer()).startsWith("HTTP/1.1 101");
      ByteBuffer bytes = ByteBuffer.allocate(frame.length);
      IntStream.of(frame).forEach(each -> bytes.put((byte) each));
      ByteBuffer frames = ByteBuffer.wrap(wire.send(bytes.array()).rest());
      while (frames.getShort() == (short) 0x8900) {
        // A ping.
      }
      return frames.getShort();
    }
  }

  @Test
  void onlyAnAllowedOriginMayOpenOne() throws IOException {
    for (String origin : List.of("https://evil.example", "null", Site.FRIEND)) {
      try (Wire wire = new Wire(site)) {
        String[] headers =
            Stream.concat(Stream.of(HANDSHAKE), Stream.of("Origin: " + origin))
                .toArray(String[]::new);
        assertThat(wire.head("GET /ws", headers).answer())
            .startsWith(origin.equals(Site.FRIEND) ? "HTTP/1.1 101" : "HTTP/1.1 403");
      }
    }
  }
}

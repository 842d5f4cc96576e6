package dev.sluice.broker.mqtt;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** WebSocket, and clients that stall or crowd in. */
class SocketsTest extends WithBroker {
  /** A mask of zeros leaves a frame's bytes as they are. */
  private static final String MASK = " 00000000 ";

  @Test
  void packetsNeedNotLineUpWithFrames() throws IOException {
    Raw client = open();
    assertThat(upgrade(client, "localhost", null))
        .contains(" 101 ")
        .containsIgnoringCase("protocol: mqtt\r\n");

    client.send("02 85" + MASK + "10 0c 0004 4d").send("89 81" + MASK + "07").expect("8a 01 07");
    client.send("80 8a" + MASK + "515454 04 02 0000 0000 c0").expect("82 04 20 02 00 00");
    client.send("82 81" + MASK + "00").expect("82 02 d0 00");
    client.send("82 82" + MASK + "e0 00").expect("88 { 03e8 <Bye> }").expectClosed();
  }

  @Test
  void aTextFrameClosesTheConnection() throws IOException {
    Raw client = open();
    upgrade(client, "localhost", null);

    assertThat(client.send("81 81" + MASK + "<x>").body(0x88)).startsWith(Raw.bytes("03eb"));
    client.expectClosed();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:1883, https://127.0.0.1:1883, 101",
    "localhost:1883, " + ALLOWED_ORIGIN + ", 101",
    "localhost:1883, https://example.com, 403",
    "localhost:1883, http://localhost:3000, 403",
    "localhost:1883, null, 403",
    "example.com:1883, http://example.com:1883, 403"
  })
  void aPageOfAnotherOriginIsRefusedUnlessAllowed(String host, String origin, int status)
      throws IOException {
    assertThat(upgrade(open(), host, origin)).startsWith("HTTP/1.1 " + status);
  }

  @Test
  void aPlainRequestIsToldWhatThePortIsFor() throws IOException {
    Raw client = open().send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));

    assertThat(client.socket.getInputStream().readAllBytes())
        .asString()
        .contains(" 400 ", "takes MQTT");
  }

  @Test
  void aSubscriberThatDoesNotReadSlowsNobodyAndLosesNothing() throws IOException {
    int count = 4000;
    Raw stalled = v3().send("82 { 0001 'bulk' 00 }").expect("90 03 0001 00");
    Raw reader = v3().send("82 { 0001 'bulk' 00 }").expect("90 03 0001 00");
    v3().send("30 ff7f 'bulk' <and never the rest>");
    Raw publisher = v3();
    byte[] packet = Raw.bytes("30 { 'bulk' <" + "x".repeat(8000) + "> }");

    CompletableFuture<Void> publishing =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < count; i++) {
                publisher.send(ByteBuffer.wrap(packet).putInt(packet.length - 4, i).array());
              }
            });

    for (Raw subscriber : List.of(reader, stalled)) {
      for (int i = 0; i < count; i++) {
        byte[] body = subscriber.body(0x30);
        assertThat(ByteBuffer.wrap(body).getInt(body.length - 4)).isEqualTo(i);
      }
    }
    publishing.join();
  }

  @Test
  void aClientThatAsksAndNeverReadsIsClosed() throws IOException {
    Raw deaf = v3();
    byte[] pings = Raw.bytes("c0 00 ".repeat(50_000));

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1000; i++) {
                deaf.send(pings);
              }
            })
        .isInstanceOf(UncheckedIOException.class);
    v3().expectNothing();
  }

  @Test
  void aCrowdThatConnectsAtOnceAllGetsIn() throws IOException {
    List<Raw> crowd = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      crowd.add(
          open()
              .send(
                  "10 { 'MQTT' 04 04 003c 'crowd%d' 'gone' '' } 82 { 0001 'all' 01 }"
                      .formatted(i)));
    }
    for (Raw each : crowd) {
      each.expect("20 02 00 00 90 03 0001 01");
    }

    v3().send("32 { 'all' 0001 <x> }");

    for (Raw each : crowd) {
      each.expect("32 { 'all' 0001 <x> }");
    }
  }

  /** Returns the head of the response. */
  private static String upgrade(Raw client, String host, String origin) throws IOException {
    String request =
        """
        GET /mqtt HTTP/1.1\r
        Host: %s\r
        Upgrade: websocket\r
        Connection: Upgrade\r
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
        Sec-WebSocket-Version: 13\r
        Sec-WebSocket-Protocol: other, mqtt\r
        %s\r
        """
            .formatted(host, origin == null ? "" : "Origin: " + origin + "\r\n");
    InputStream in = client.send(request.getBytes(US_ASCII)).socket.getInputStream();
    StringBuilder head = new StringBuilder();
    for (int c; head.indexOf("\r\n\r\n") < 0 && (c = in.read()) >= 0; ) {
      head.append((char) c);
    }
    return head.toString();
  }
}

package dev.sluice.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The JDK's client: a POST for each load, and a response of JSON Lines for each query. */
final class HttpDoor implements Door {
  private final HttpClient client;
  private final int port;
  private final Optional<Pass> pass;

  HttpDoor(int port, Optional<Pass> pass) {
    // With no pool between them, a response wakes one thread fewer.
    HttpClient.Builder builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run);
    pass.ifPresent(shown -> builder.sslContext(shown.tls()));
    this.client = builder.build();
    this.port = port;
    this.pass = pass;
  }

  @Override
  public void publish(String prefix, List<Load> loads) throws Exception {
    for (Load load : loads) {
      store(prefix + load.stream(), load.file());
    }
  }

  @Override
  public void trickle(String prefix, Load load, Pace pace) throws Exception {
    for (int i = 0; i < load.messages().size(); i++) {
      store(prefix + load.stream(), load.messages().get(i));
      pace.after(i + 1);
    }
  }

  @Override
  public AutoCloseable subscribe(List<String> queries, Answer answer) throws Exception {
    List<InputStream> responses = new ArrayList<>();
    for (String query : queries) {
      responses.add(ask("/query", query, answer));
    }
    return () -> {
      for (InputStream response : responses) {
        response.close();
      }
    };
  }

  @Override
  public AutoCloseable replay(String query, Answer answer) throws Exception {
    return ask("/query?from=start&to=now", query, answer);
  }

  /** Returns at the response's status, which comes once the query is in force. */
  private InputStream ask(String target, String query, Answer answer) throws Exception {
    InputStream rows = post(target, ByteBuffer.wrap(query.getBytes(UTF_8)));
    answer.follow(rows);
    return rows;
  }

  private void store(String stream, ByteBuffer body) throws Exception {
    try (InputStream receipt = post("/streams/" + stream, body)) {
      receipt.transferTo(OutputStream.nullOutputStream());
    }
  }

  private InputStream post(String target, ByteBuffer body) throws Exception {
    String scheme = pass.isPresent() ? "https://" : "http://";
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(scheme + Rig.HOST + ":" + port + target))
            .POST(
                BodyPublishers.ofByteArray(
                    body.array(), body.arrayOffset() + body.position(), body.remaining()));
    pass.ifPresent(shown -> request.header("Authorization", "Bearer " + shown.token()));
    HttpResponse<InputStream> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    if (response.statusCode() != 200) {
      throw new IOException(new String(response.body().readAllBytes(), UTF_8));
    }
    return response.body();
  }
}

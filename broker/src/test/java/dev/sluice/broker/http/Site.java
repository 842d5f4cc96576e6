package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.http.server.HttpLimits;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A real broker in this process, and the JDK's HTTP client aimed at it. */
final class Site implements AutoCloseable {
  static final HttpClient CLIENT = HttpClient.newHttpClient();
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final String FRIEND = "https://friend.example";

  /** Small, so that a test reaches each with little work. */
  static final HttpLimits LIMITS =
      new HttpLimits(500, 8 << 20, 8 << 20, 256 << 10, 100, 50, PATIENCE, Duration.ofMillis(100));

  private static final AtomicInteger STREAMS = new AtomicInteger();

  final Broker broker;
  final Path data;

  record Reply(int status, HttpHeaders headers, String body) {
    JsonNode json() {
      return Contract.parse(body);
    }

    List<JsonNode> lines() {
      return body.lines().map(Contract::parse).toList();
    }

    Reply is(int wanted) {
      assertThat(status).as(body).isEqualTo(wanted);
      return this;
    }

    Reply says(String words) {
      assertThat(json().get("detail").stringValue()).contains(words);
      return this;
    }

    long number(String field) {
      return json().get(field).longValue();
    }
  }

  Site(Path folder, String name, HttpLimits limits, Site... peers) throws IOException {
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    List<Peer> links =
        Stream.of(peers)
            .map(to -> new Peer("127.0.0.1", to.broker.address().getPort(), 1))
            .toList();
    data = folder.resolve(name);
    broker =
        Broker.start(
            new BrokerOptions(name, any, data, links)
                .withHttp(new HttpOptions(any, List.of(FRIEND), true, limits)));
  }

  static String newStream() {
    return "s" + STREAMS.incrementAndGet();
  }

  /** Returns JSON Lines whose field {@code n} counts from one number to just before another. */
  static String counting(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> "{\"n\":" + n + "}\n")
        .collect(Collectors.joining());
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  static void await(BooleanSupplier condition) throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
      Thread.sleep(10);
    }
  }

  int port() {
    return broker.http().orElseThrow().address().getPort();
  }

  Reply get(String target, String... headers) {
    return send("GET", target, new byte[0], headers);
  }

  HttpResponse<String> head(String target) throws Exception {
    return CLIENT.send(
        request(target).method("HEAD", HttpRequest.BodyPublishers.noBody()).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  Reply post(String target, String body, String... headers) {
    return send("POST", target, body.getBytes(UTF_8), headers);
  }

  Reply send(String method, String target, byte[] body, String... headers) {
    HttpRequest request =
        request(target, headers)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<String> response =
        CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    String type = response.headers().firstValue("content-type").orElse("").replaceFirst(";.*", "");
    Contract.check(method, request.uri().getPath(), response.statusCode(), type, response.body());
    return new Reply(response.statusCode(), response.headers(), response.body());
  }

  /** Opens an answer that goes on. */
  BufferedReader follow(String target, String... headers) throws Exception {
    HttpResponse<InputStream> response =
        CLIENT.send(request(target, headers).build(), HttpResponse.BodyHandlers.ofInputStream());
    assertThat(response.statusCode()).isEqualTo(200);
    return new BufferedReader(new InputStreamReader(response.body(), UTF_8));
  }

  /** Returns all the rows that a query has so far. */
  String all(String sql) {
    return post("/query?from=start&to=now", sql)
        .is(200)
        .body()
        .replaceAll("(?m)^ *\\{\"@event\".*\n|^ +", "");
  }

  String stored(String stream) {
    return all("SELECT * FROM " + stream);
  }

  long counter(String name) {
    return get("/status").json().get("counters").get(name).longValue();
  }

  int subscribers() {
    return get("/status").json().get("subscribers").size();
  }

  private HttpRequest.Builder request(String target, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + target)).timeout(PATIENCE);
    return headers.length == 0 ? request : request.headers(headers);
  }

  @Override
  public void close() {
    broker.close();
  }
}

package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP and WebSocket at a broker that has credentials, with others' clients. */
class GuardedHttpIT extends Guarded {
  private HttpClient http;

  @BeforeAll
  void makeAClient() throws Exception {
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, authority.getTrustManagers(), null);
    http = HttpClient.newBuilder().sslContext(tls).build();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/status",
        "/query?sql=SELECT+*+FROM+weather&to=now",
        "/explain?sql=SELECT+*+FROM+weather"
      })
  void httpAnswersOnlyThoseWithAToken(String path) throws Exception {
    assertThat(send(request(path, null)).statusCode()).isEqualTo(401);
    assertThat(send(request(path, WRONG)).statusCode()).isEqualTo(401);
    assertThat(send(request(path, ana)).statusCode()).isEqualTo(200);
  }

  @Test
  void httpRefusesWhatHasNoGrant() throws Exception {
    assertThat(post("/streams/weather", null, "{\"n\":1}")).isEqualTo(401);
    assertThat(post("/streams/weather", ana, "{\"n\":1}")).isEqualTo(200);
    assertThat(post("/streams/secret", ana, "{\"n\":1}")).isEqualTo(403);
    assertThat(post("/query", ana, "SELECT * FROM secret")).isEqualTo(403);
    assertThat(post("/sql", ana, "DROP STREAM weather")).isEqualTo(403);
  }

  @Test
  void clientsTakeTurnsToPublishOverHttp() throws Exception {
    String ben = trust.token("ben", "hq", GRANTS);

    for (String token : new String[] {ana, ben, ana, ben, ben, ana}) {
      assertThat(post("/streams/weather", token, "{\"n\":1}")).isEqualTo(200);
    }
  }

  @Test
  void eachClientHasIdempotencyKeysOfItsOwn() throws Exception {
    String grants = "--publish keyed --subscribe keyed";
    String one = trust.token("one", "hq", grants);
    String two = trust.token("two", "hq", grants);
    String three = trust.token("three", "hq", grants);

    assertThat(postWithKey(one, "{\"n\":1}")).contains("\"retry\":false");
    assertThat(postWithKey(two, "{\"n\":1}")).contains("\"retry\":false");
    assertThat(postWithKey(three, "{\"n\":2}")).contains("\"retry\":false");
    assertThat(postWithKey(one, "{\"n\":1}")).contains("\"retry\":true");
    assertThat(postWithKey(two, "{\"n\":2}")).contains("\"status\":422");

    assertThat(send(request("/query?from=start&to=now&sql=SELECT+n+FROM+keyed", one)).body())
        .isEqualTo("{\"n\":1}\n{\"n\":1}\n{\"n\":2}\n");
  }

  private String postWithKey(String token, String body) throws Exception {
    HttpRequest.Builder keyed = request("/streams/keyed", token).header("Idempotency-Key", "k");
    return send(keyed.POST(BodyPublishers.ofString(body))).body();
  }

  @Test
  void revokingEndsAnHttpStream() throws Exception {
    String token = trust.token("streamer", "hq", GRANTS);
    String path = "/query?cursors=true&sql=SELECT+*+FROM+weather";
    Programs.require("curl");
    String curl =
        "curl -sN --noproxy '*' --cacert streamer.login -H 'Authorization: Bearer %s' 'https://localhost:%d%s'";
    Run live =
        sandbox.shell(Map.of(), curl.formatted(token, httpPort(), path)).untilSaid("subscribed");

    trust.revoke("streamer", "hq");

    assertThat(send(request(path, token)).statusCode()).isEqualTo(401);
    assertThat(live.succeeds()).isFalse();
    assertThat(live.out()).contains("has been revoked");
  }

  @Test
  void aCallerWithoutTlsIsToldToUseIt() throws Exception {
    URI plain = URI.create("http://127.0.0.1:" + httpPort() + "/health");

    assertThat(send(HttpRequest.newBuilder(plain)).body()).contains("use https");
  }

  @Test
  void curlShowsACertificateButNotABrokers() {
    Programs.require("curl");
    trust.certificate("meter", GRANTS);
    String curl =
        "curl -sS --noproxy '*' -o /dev/null -w '%%{http_code} ' --cacert meter.login --cert %s https://localhost:"
            + httpPort()
            + "/status\n";

    Run both =
        sandbox.shell(
            Map.of(), curl.formatted("meter.login") + curl.formatted("hq.credentials/broker.pem"));

    assertThat(both.exits(0).out()).isEqualTo("200 401 ");
  }

  @Test
  void aWebSocketTakesATokenHoldsToItsGrantsAndEndsWithIt() {
    String token = trust.token("page", "hq", GRANTS);
    Page page = new Page();
    WebSocket socket = openSocket(token, page);

    for (String type :
        new String[] {
          "\"subscribe\",\"sql\":\"SELECT * FROM secret\"",
          "\"publish\",\"stream\":\"secret\",\"readings\":[{\"n\":1}]"
        }) {
      page.heard.setLength(0);
      socket.sendText("{\"id\":\"a\",\"type\":" + type + "}", true).join();
      Run.await(page.heard, () -> page.heard.indexOf("\"status\":403") >= 0);
    }
    trust.revoke("page", "hq");

    assertThat(page.closed.join()).isEqualTo(1008);
    for (String refused : new String[] {null, WRONG, token}) {
      assertThatThrownBy(() -> openSocket(refused, new Page()))
          .cause()
          .isInstanceOfSatisfying(
              WebSocketHandshakeException.class,
              e -> assertThat(e.getResponse().statusCode()).isEqualTo(401));
    }
  }

  @Test
  void signingOutEndsWhatThatBrowsersCookiesOpenedAndNothingElse() throws Exception {
    String first = signIn(request("/session", ana));
    Page earlier = new Page();
    openSocket(http.newWebSocketBuilder().header("Cookie", first), earlier);
    String second = signIn(request("/session", ana).header("Cookie", first));
    HttpResponse<Stream<String>> events =
        http.send(
            request("/query?format=sse&sql=SELECT+*+FROM+weather", null)
                .header("Cookie", second)
                .build(),
            BodyHandlers.ofLines());
    Page elsewhere = new Page();
    WebSocket other =
        openSocket(
            http.newWebSocketBuilder().header("Cookie", signIn(request("/session", ana))),
            elsewhere);

    send(request("/session", null).header("Cookie", second).DELETE());

    assertThat(earlier.closed.join()).isEqualTo(1008);
    assertThat(events.body()).anyMatch(line -> line.contains("has signed out"));
    for (String cookie : List.of(first, second)) {
      assertThat(send(request("/status", null).header("Cookie", cookie)).statusCode())
          .isEqualTo(401);
    }
    other.sendText("{\"id\":1,\"type\":\"unsubscribe\"}", true).join();
    Run.await(elsewhere.heard, () -> elsewhere.heard.indexOf("unsubscribed") >= 0);
  }

  /** Returns the cookie. */
  private String signIn(HttpRequest.Builder session) throws Exception {
    HttpResponse<String> answer = send(session.POST(BodyPublishers.noBody()));
    return answer.headers().firstValue("set-cookie").orElseThrow().replaceFirst(";.*", "");
  }

  private static final class Page implements WebSocket.Listener {
    @SuppressWarnings("JdkObsolete") // Two threads use it.
    final StringBuffer heard = new StringBuffer();

    final CompletableFuture<Integer> closed = new CompletableFuture<>();

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
      heard.append(text);
      return WebSocket.Listener.super.onText(socket, text, last);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
      closed.complete(code);
      return null;
    }
  }

  private WebSocket openSocket(String token, Page page) {
    WebSocket.Builder builder = http.newWebSocketBuilder();
    return openSocket(
        token == null ? builder : builder.header("Authorization", "Bearer " + token), page);
  }

  private WebSocket openSocket(WebSocket.Builder builder, Page page) {
    return builder.buildAsync(URI.create("wss://localhost:" + httpPort() + "/ws"), page).join();
  }

  private HttpRequest.Builder request(String path, String token) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("https://localhost:" + httpPort() + path));
    return token == null ? request : request.header("Authorization", "Bearer " + token);
  }

  private int post(String path, String token, String body) throws Exception {
    return send(request(path, token).POST(BodyPublishers.ofString(body))).statusCode();
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return http.send(request.build(), BodyHandlers.ofString());
  }

  private int httpPort() {
    return port("HTTP is on https://127.0.0.1:(\\d+)");
  }
}

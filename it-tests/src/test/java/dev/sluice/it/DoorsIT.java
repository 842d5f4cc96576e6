package dev.sluice.it;

import static com.hivemq.client.mqtt.MqttGlobalPublishFilter.ALL;
import static com.hivemq.client.mqtt.datatypes.MqttQos.AT_LEAST_ONCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import dev.sluice.proto.tls.Pem;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP, WebSocket and MQTT at a broker that has credentials, with others' clients. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class DoorsIT {
  private static final String WRONG = "sluice_0000000000000000000000000000000000000000000";
  private static final String GRANTS =
      "--subscribe weather --publish weather --subscribe tele/# --publish tele/#";

  private Sandbox sandbox;
  private Trust trust;
  private Run broker;
  private TrustManagerFactory authority;
  private HttpClient http;
  private String ana;

  @BeforeAll
  void startABroker(@TempDir Path folder) throws Exception {
    sandbox = new Sandbox(folder);
    trust = Trust.init(sandbox, "authority");
    String ports =
        "--http 127.0.0.1:0 --mqtt 127.0.0.1:0 --mqtt-plain 127.0.0.1:0 --mqtt-anonymous 127.0.0.1:0";
    broker =
        trust
            .site("hq", "--backbone")
            .with("--credentials hq.credentials " + ports)
            .start()
            .process();
    ana = trust.token("ana", "hq", GRANTS);
    trust.run(
        0,
        "sesame\n",
        "password valve --credentials @hq.credentials --publish tele/%u/# --subscribe #");

    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry(
        "authority", Pem.certificates(sandbox.read("hq.credentials/authority.pem")).get(0));
    authority = TrustManagerFactory.getInstance("PKIX");
    authority.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, authority.getTrustManagers(), null);
    http = HttpClient.newBuilder().sslContext(tls).build();
  }

  @AfterAll
  void noSecretWasLogged() {
    sandbox.close();
    assertThat(broker.err()).doesNotContain("sluice_", "sesame", "\tat ");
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
  void mqttTakesATokenHoldsToItsGrantsAndEndsWithIt() {
    String token = trust.token("device", "hq", GRANTS);
    CompletableFuture<Throwable> ended = new CompletableFuture<>();
    Mqtt5BlockingClient device =
        connect(
            secure().addDisconnectedListener(why -> ended.complete(why.getCause())), "any", token);

    subscribe(device, "tele/+/x");
    subscribe(device, "$site/+/tele/#");
    subscribe(device, "$sql/SELECT * FROM weather");
    publish(device, "tele/a");
    assertRefusedToSubscribe(
        device, "#", "+/a", "$share/g/door/#", "$site/+/door/#", "$sql/SELECT * FROM secret");
    assertRefusedToPublish(device, "door/a");
    trust.revoke("device", "hq");

    assertThat(ended.join()).hasMessageContaining("DISCONNECT");
    assertRefusedToConnect(secure(), null, null);
    assertRefusedToConnect(secure(), "any", WRONG);
    assertRefusedToConnect(secure(), "any", token);
  }

  @Test
  void thePlainPortTakesPasswordsAloneAndOnlyForLocalTopics() {
    Mqtt5BlockingClient valve = connect(on("with passwords"), "valve", "sesame");

    publish(valve, "tele/valve/state");
    subscribe(valve, "#");
    assertRefusedToPublish(valve, "tele/pump/state");
    assertRefusedToSubscribe(valve, "$site/+/#", "$sql/SELECT * FROM 'tele/a'");
    valve.disconnect();
    assertRefusedToConnect(on("with passwords"), null, null);
    assertRefusedToConnect(on("with passwords"), "valve", "guess");
    assertRefusedToConnect(on("with passwords"), "ana", ana);
  }

  @Test
  void theAnonymousPortGivesLocalTopicsWhateverIsShown() {
    Mqtt5BlockingClient anyone =
        connect(on("open to anyone"), "ops", trust.token("ops", "hq", "--admin"));

    publish(anyone, "door/a");
    subscribe(anyone, "#");
    assertRefusedToSubscribe(
        anyone, "$site/+/#", "$sql/SELECT * FROM 'tele/a'", "$sql/SELECT * FROM weather");
    anyone.disconnect();
  }

  @Test
  void aSessionLosesTheQueuedMessagesOfAGrantThatItHasLost() throws InterruptedException {
    String wide = trust.token("logger", "hq", "--subscribe tele/#");
    Mqtt5BlockingClient logger = secure().identifier("logger").buildBlocking();
    resume(logger, wide);
    subscribe(logger, "tele/gone");
    subscribe(logger, "tele/kept");
    logger.disconnect();
    Mqtt5BlockingClient device = connect(secure(), "any", ana);
    publish(device, "tele/gone");
    publish(device, "tele/kept");
    device.disconnect();

    try (var messages = logger.publishes(ALL)) {
      resume(logger, trust.token("logger", "hq", "--subscribe tele/kept --replace"));

      assertThat(messages.receive(60, SECONDS).orElseThrow().getTopic()).hasToString("tele/kept");
    }
    logger.disconnect();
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
    return (token == null ? builder : builder.header("Authorization", "Bearer " + token))
        .buildAsync(URI.create("wss://localhost:" + httpPort() + "/ws"), page)
        .join();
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

  private int port(String logged) {
    Pattern line = Pattern.compile(logged);
    broker.until(() -> line.matcher(broker.err()).find());
    Matcher found = line.matcher(broker.err());
    assertThat(found.find()).isTrue();
    return Integer.parseInt(found.group(1));
  }

  private Mqtt5ClientBuilder on(String terms) {
    return Mqtt5Client.builder()
        .serverHost("127.0.0.1")
        .serverPort(port("MQTT is on 127.0.0.1:(\\d+), " + terms));
  }

  private Mqtt5ClientBuilder secure() {
    return on("with TLS").sslConfig().trustManagerFactory(authority).applySslConfig();
  }

  private static Mqtt5BlockingClient connect(
      Mqtt5ClientBuilder port, String user, String password) {
    Mqtt5BlockingClient client =
        (user == null
                ? port
                : port.simpleAuth()
                    .username(user)
                    .password(password.getBytes(UTF_8))
                    .applySimpleAuth())
            .buildBlocking();
    client.connect();
    return client;
  }

  private static void resume(Mqtt5BlockingClient client, String token) {
    client
        .connectWith()
        .cleanStart(false)
        .noSessionExpiry()
        .simpleAuth()
        .password(token.getBytes(UTF_8))
        .applySimpleAuth()
        .send();
  }

  private static void subscribe(Mqtt5BlockingClient client, String filter) {
    client.subscribeWith().topicFilter(filter).qos(AT_LEAST_ONCE).send();
  }

  private static void publish(Mqtt5BlockingClient client, String topic) {
    client.publishWith().topic(topic).qos(AT_LEAST_ONCE).send();
  }

  private static void assertRefusedToConnect(
      Mqtt5ClientBuilder port, String user, String password) {
    assertThatThrownBy(() -> connect(port, user, password))
        .isInstanceOfSatisfying(
            Mqtt5ConnAckException.class,
            e -> assertThat(e.getMqttMessage().getReasonCode().getCode()).isIn(0x86, 0x87));
  }

  private static void assertRefusedToPublish(Mqtt5BlockingClient client, String topic) {
    assertThatThrownBy(() -> publish(client, topic))
        .isInstanceOfSatisfying(
            Mqtt5PubAckException.class,
            e ->
                assertThat(e.getMqttMessage().getReasonCode())
                    .isEqualTo(Mqtt5PubAckReasonCode.NOT_AUTHORIZED));
  }

  private static void assertRefusedToSubscribe(Mqtt5BlockingClient client, String... filters) {
    for (String filter : filters) {
      assertThatThrownBy(() -> subscribe(client, filter), filter)
          .isInstanceOfSatisfying(
              Mqtt5SubAckException.class,
              e ->
                  assertThat(e.getMqttMessage().getReasonCodes())
                      .as(filter)
                      .containsExactly(Mqtt5SubAckReasonCode.NOT_AUTHORIZED));
    }
  }
}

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
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** MQTT's three kinds of port at a broker that has credentials, with HiveMQ's client. */
class GuardedMqttIT extends Guarded {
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

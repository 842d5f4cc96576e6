package dev.sluice.it;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5SubscribeBuilder;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** MQTT 5, as HiveMQ's client speaks it. It ends a connection on which a broker breaks a rule. */
final class HiveDevice extends Device {
  final Mqtt5AsyncClient client;

  /** The same messages as the inbox, with their properties. */
  final BlockingQueue<Mqtt5Publish> publishes = new LinkedBlockingQueue<>();

  /** Why each connection ended. */
  final BlockingQueue<Throwable> endings = new LinkedBlockingQueue<>();

  private volatile boolean acknowledging = true;

  HiveDevice(int port, String id, boolean webSocket) {
    Mqtt5ClientBuilder builder =
        (id.isEmpty() ? Mqtt5Client.builder() : Mqtt5Client.builder().identifier(id))
            .serverHost("127.0.0.1")
            .serverPort(port)
            .addDisconnectedListener(context -> endings.add(context.getCause()));
    if (webSocket) {
      builder = builder.webSocketConfig().serverPath("mqtt").applyWebSocketConfig();
    }
    client = builder.buildAsync();
    client.publishes(MqttGlobalPublishFilter.ALL, this::receive, true);
  }

  static Mqtt5PublishBuilder.Complete message(Note note) {
    return Mqtt5Publish.builder()
        .topic(note.topic())
        .payload(note.bytes())
        .qos(qos(note.qos()))
        .retain(note.retain());
  }

  static Mqtt5SubscribeBuilder.Start.Complete filter(String filter) {
    return Mqtt5Subscribe.builder().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE);
  }

  /** Leaves it to the test to acknowledge what comes from now on. */
  void holdAcknowledgements() {
    acknowledging = false;
  }

  /** Returns the CONNECT that {@link #connect} would send, for a test to change. */
  Mqtt5ConnectBuilder hello() {
    return Mqtt5Connect.builder()
        .cleanStart(!persistent)
        .sessionExpiryInterval(persistent ? 3600 : 0)
        .keepAlive(keepAliveSeconds)
        .willPublish(will == null ? null : message(will).build());
  }

  @Override
  boolean connect() {
    return connect(hello().build());
  }

  boolean connect(Mqtt5Connect hello) {
    return await(client.connect(hello)).isSessionPresent();
  }

  @Override
  boolean isConnected() {
    return client.getState().isConnectedOrReconnect();
  }

  @Override
  void disconnect() {
    await(client.disconnect());
    awaitDropped();
  }

  @Override
  int subscribe(String filter, int qos) {
    return subscribe(filter(filter).qos(qos(qos)).build()).getReasonCodes().get(0).getCode();
  }

  /** Returns the SUBACK, whether it grants or refuses. */
  Mqtt5SubAck subscribe(Mqtt5Subscribe request) {
    return await(
        client
            .subscribe(request)
            .exceptionally(refusal -> ((Mqtt5SubAckException) refusal).getMqttMessage()));
  }

  @Override
  void unsubscribe(String filter) {
    await(client.unsubscribeWith().topicFilter(filter).send());
  }

  @Override
  CompletableFuture<?> send(Note note) {
    return client.publish(message(note).build());
  }

  void publish(Mqtt5Publish message) {
    await(client.publish(message));
  }

  Mqtt5Publish takeWhole() {
    take();
    return take(publishes);
  }

  @Override
  public void close() {
    await(client.disconnect().handle((done, notConnected) -> true));
  }

  private void receive(Mqtt5Publish message) {
    publishes.add(message);
    if (acknowledging) {
      message.acknowledge();
    }
    inbox.add(
        Note.of(
            message.getTopic().toString(),
            message.getPayloadAsBytes(),
            message.getQos().getCode(),
            message.isRetain()));
  }

  private static MqttQos qos(int code) {
    return requireNonNull(MqttQos.fromCode(code));
  }
}

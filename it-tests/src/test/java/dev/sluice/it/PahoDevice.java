package dev.sluice.it;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.MqttPersistenceException;
import org.eclipse.paho.client.mqttv3.MqttTopic;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** MQTT 3.1.1, as Eclipse Paho speaks it. */
final class PahoDevice extends Device {
  private final MqttAsyncClient client;
  private volatile boolean connected;

  PahoDevice(int port, String id, boolean webSocket) {
    String url = (webSocket ? "ws://127.0.0.1:%d/mqtt" : "tcp://127.0.0.1:%d").formatted(port);
    client = unchecked(() -> new MqttAsyncClient(url, id, new KeptAcrossConnections()));
    client.setCallback(
        new MqttCallback() {
          @Override
          public void messageArrived(String topic, MqttMessage message) {
            inbox.add(Note.of(topic, message.getPayload(), message.getQos(), message.isRetained()));
          }

          @Override
          public void connectionLost(Throwable cause) {
            connected = false;
          }

          @Override
          public void deliveryComplete(IMqttDeliveryToken token) {}
        });
  }

  /** Paho's own store in memory forgets the exchanges under way each time that it connects. */
  private static final class KeptAcrossConnections extends MemoryPersistence {
    private boolean opened;

    @Override
    public void open(String id, String url) throws MqttPersistenceException {
      if (!opened) {
        super.open(id, url);
        opened = true;
      }
    }

    @Override
    public void close() {}
  }

  /** Returns whether Paho would hand a message on a topic to the listener of a filter. */
  static boolean matches(String filter, String topic) {
    return MqttTopic.isMatched(filter, topic);
  }

  @Override
  boolean connect() {
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
    options.setCleanSession(!persistent);
    options.setKeepAliveInterval(keepAliveSeconds);
    options.setMaxInflight(10_000);
    if (will != null) {
      options.setWill(will.topic(), will.bytes(), will.qos(), will.retain());
    }
    connected = true;
    return done(() -> client.connect(options)).getSessionPresent();
  }

  @Override
  boolean isConnected() {
    return connected;
  }

  @Override
  void disconnect() {
    done(() -> client.disconnect(1000));
    connected = false;
  }

  @Override
  int subscribe(String filter, int qos) {
    return done(() -> client.subscribe(filter, qos)).getGrantedQos()[0];
  }

  @Override
  void unsubscribe(String filter) {
    done(() -> client.unsubscribe(filter));
  }

  @Override
  CompletableFuture<?> send(Note note) {
    CompletableFuture<IMqttToken> sent = new CompletableFuture<>();
    IMqttActionListener listener =
        new IMqttActionListener() {
          @Override
          public void onSuccess(IMqttToken token) {
            sent.complete(token);
          }

          @Override
          public void onFailure(IMqttToken token, Throwable cause) {
            sent.completeExceptionally(cause);
          }
        };
    unchecked(
        () -> client.publish(note.topic(), note.bytes(), note.qos(), note.retain(), "", listener));
    return sent;
  }

  @Override
  public void close() {
    try {
      client.disconnectForcibly(1, 1, false);
      client.close(true);
    } catch (MqttException e) {
      throw new AssertionError(e);
    }
  }

  private static IMqttToken done(Callable<IMqttToken> request) {
    return unchecked(
        () -> {
          IMqttToken token = request.call();
          token.waitForCompletion(PATIENCE_SECONDS * 1000L);
          return token;
        });
  }
}

package dev.sluice.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real MQTT client: Eclipse Paho for 3.1.1, and HiveMQ's for 5. */
abstract class Device implements AutoCloseable {
  static final int PATIENCE_SECONDS = 60;

  enum Dialect {
    V3,
    V3_WEBSOCKET,
    V5,
    V5_WEBSOCKET;

    boolean isWebSocket() {
      return this == V3_WEBSOCKET || this == V5_WEBSOCKET;
    }

    /** Makes a client that is not connected yet. */
    Device device(int port, String id) {
      return this == V3 || this == V3_WEBSOCKET
          ? new PahoDevice(port, id, isWebSocket())
          : new HiveDevice(port, id, isWebSocket());
    }
  }

  /** A message. Each character of its payload is one byte. */
  record Note(String topic, String payload, int qos, boolean retain) {
    static Note of(String topic, byte[] payload, int qos, boolean retain) {
      return new Note(topic, new String(payload, ISO_8859_1), qos, retain);
    }

    byte[] bytes() {
      return payload.getBytes(ISO_8859_1);
    }
  }

  final BlockingQueue<Note> inbox = new LinkedBlockingQueue<>();
  boolean persistent;
  int keepAliveSeconds = 60;
  @Nullable Note will;

  /** Has its session outlive its connections. */
  final Device persistent() {
    persistent = true;
    return this;
  }

  final Device will(Note note) {
    will = note;
    return this;
  }

  final Device keepAlive(int seconds) {
    keepAliveSeconds = seconds;
    return this;
  }

  /** Connects, and returns whether the broker had its session. */
  abstract boolean connect();

  abstract boolean isConnected();

  /** Says goodbye. */
  abstract void disconnect();

  /** Subscribes, and returns the SUBACK's code. */
  abstract int subscribe(String filter, int qos);

  abstract void unsubscribe(String filter);

  /** Publishes. The future completes when the exchange does, if on the same connection. */
  abstract CompletableFuture<?> send(Note note);

  @Override
  public abstract void close();

  final Device connected() {
    connect();
    return this;
  }

  final Device subscribed(String filter, int qos) {
    assertThat(subscribe(filter, qos)).as("the SUBACK of %s", filter).isEqualTo(qos);
    return this;
  }

  /** Waits until it has noticed that its connection is gone, and connects to the same session. */
  final Device resume() {
    awaitDropped();
    assertThat(connect()).as("session present").isTrue();
    return this;
  }

  final void awaitDropped() {
    Run.await("the connection to end", () -> !isConnected());
  }

  final void publish(Note note) {
    await(send(note));
  }

  final void publish(String topic, String payload) {
    publish(new Note(topic, payload, 1, false));
  }

  final void retain(String topic, String payload) {
    publish(new Note(topic, payload, 1, true));
  }

  final Note take() {
    return take(inbox);
  }

  final List<Note> take(int count) {
    return Stream.generate(this::take).limit(count).toList();
  }

  /** Returns the payloads that come before a last one, which shows that no other is on its way. */
  final List<String> payloadsBefore(String last) {
    List<String> payloads = new ArrayList<>();
    for (String next = take().payload(); !next.equals(last); next = take().payload()) {
      payloads.add(next);
    }
    return payloads;
  }

  static <T> T take(BlockingQueue<T> queue) {
    T next = unchecked(() -> queue.poll(PATIENCE_SECONDS, SECONDS));
    if (next == null) {
      throw new AssertionError("no message came");
    }
    return next;
  }

  static <T> T await(Future<T> future) {
    return unchecked(() -> future.get(PATIENCE_SECONDS, SECONDS));
  }

  static <T> T unchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}

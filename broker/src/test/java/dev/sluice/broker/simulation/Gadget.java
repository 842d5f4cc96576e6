package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Packet.Step;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.mqtt.session.Doorstep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * An MQTT client that keeps its own half of a session as the standard says, and never loses it. Its
 * packets reach the broker's real state machines in order, after random delays.
 */
final class Gadget {
  private static final Duration LONGEST_DELAY = Duration.ofMillis(20);

  // What its next CONNECT says.
  Version version = Version.V5;
  boolean cleanStart;
  long expirySeconds = Packet.NEVER;
  int keepAliveSeconds;
  int receiveMaximum = 8;
  Packet.Will will;
  String token;
  Identity certificate;

  /** The messages that it has handed to its application. */
  final List<Packet.Publish> messages = new ArrayList<>();

  /** The reasons in its PUBACKs and PUBRECs. */
  final List<Reason> receipts = new ArrayList<>();

  Packet.ConnAck connAck;
  Packet.SubAck subAck;
  Packet.Disconnect disconnect;
  boolean answers = true;

  private final String id;
  private final Machine site;
  private final Timeline timeline;
  private final Map<Integer, Packet.FromClient> unanswered = new LinkedHashMap<>();
  private final Set<Integer> received = new HashSet<>();
  private Line line;

  Gadget(Simulation network, Machine site, String id) {
    this.id = id;
    this.site = site;
    this.timeline = network.timeline;
  }

  static Packet.Publish message(
      String topic, String payload, int qos, boolean retain, int id, long expirySeconds) {
    return new Packet.Publish(
        topic,
        payload.getBytes(UTF_8),
        qos,
        retain,
        false,
        id,
        new byte[0],
        expirySeconds,
        0,
        Packet.Publish.NO_IDS);
  }

  static Packet.Subscribe subscription(String filter, int qos) {
    Options options = new Options(qos, false, false, 0);
    return new Packet.Subscribe(
        Packet.MAX_ID, List.of(new Packet.Request(filter, options, Packet.SendRetained.ALWAYS)));
  }

  boolean isConnected() {
    return isDialled() && connAck != null;
  }

  boolean isDialled() {
    return line != null && line.isUp();
  }

  int unanswered() {
    return unanswered.size();
  }

  List<String> payloads() {
    return messages.stream().map(each -> new String(each.payload(), UTF_8)).toList();
  }

  /** Starts to connect. The broker is not told that any earlier connection is over. */
  void dial() {
    connAck = null;
    disconnect = null;
    line = new Line(site.life());
    line.listener = site.mqtt().accept(line, new Doorstep(Entrance.SECURE, id, () -> certificate));
    Packet.Terms terms = new Packet.Terms(receiveMaximum, Long.MAX_VALUE, 0);
    byte[] password = token == null ? null : token.getBytes(UTF_8);
    send(
        new Packet.Connect(
            version,
            id,
            cleanStart,
            keepAliveSeconds,
            expirySeconds,
            terms,
            will,
            null,
            password,
            null));
  }

  Gadget connect() {
    dial();
    return await(() -> connAck != null);
  }

  Gadget subscribe(String filter, int qos) {
    subAck = null;
    send(subscription(filter, qos));
    return await(() -> subAck != null);
  }

  /** Starts to publish under the lowest free identifier, so that each is soon used again. */
  void offer(String topic, String payload, int qos, boolean retain, long lifeSeconds) {
    int packetId = Math.min(qos, 1);
    while (unanswered.containsKey(packetId)) {
      packetId++;
    }
    Packet.Publish packet = message(topic, payload, qos, retain, packetId, lifeSeconds);
    if (qos > 0) {
      unanswered.put(packetId, packet);
    }
    send(packet);
  }

  Gadget publish(String topic, String payload, boolean retain, long lifeSeconds) {
    offer(topic, payload, 1, retain, lifeSeconds);
    return await(() -> unanswered.isEmpty() || !isConnected());
  }

  Gadget publish(String topic, String payload) {
    return publish(topic, payload, false, Packet.UNSET);
  }

  /** Closes its socket, with no DISCONNECT. */
  void vanish() {
    send(new Packet.End(null));
    line = null;
  }

  void send(Packet.FromClient packet) {
    Line on = line;
    if (on != null) {
      on.upNanos = Math.max(on.upNanos, timeline.nanos() + timeline.anyNanosUpTo(LONGEST_DELAY));
      on.broker.after(on.upNanos - timeline.nanos(), () -> on.arrive(packet));
    }
  }

  /** Has packets reach the broker this very moment. */
  void deliver(Packet.FromClient... packets) {
    line.listener.onPackets(List.of(packets));
  }

  Gadget await(BooleanSupplier done) {
    assertThat(timeline.runUntil(done, Duration.ofMinutes(10))).as(id + " has its answer").isTrue();
    return this;
  }

  private void take(Packet.ToClient packet) {
    if (packet instanceof Packet.ConnAck ack) {
      connAck = ack;
      unanswered.values().forEach(this::send);
    } else if (packet instanceof Packet.SubAck ack) {
      subAck = ack;
    } else if (packet instanceof Packet.Disconnect last) {
      disconnect = last;
    } else if (packet instanceof Packet.Publish message) {
      take(message);
    } else if (packet instanceof Packet.Ack ack) {
      take(ack);
    }
  }

  private void take(Packet.Publish message) {
    if (message.qos() < 2 || received.add(message.id())) {
      messages.add(message);
    }
    if (message.qos() > 0 && answers) {
      send(
          new Packet.Ack(
              message.qos() == 1 ? Step.PUBACK : Step.PUBREC, message.id(), Reason.SUCCESS));
    }
  }

  private void take(Packet.Ack ack) {
    if (ack.step() == Step.PUBREL) {
      received.remove(ack.id());
      send(new Packet.Ack(Step.PUBCOMP, ack.id(), Reason.SUCCESS));
      return;
    } else if (ack.step() != Step.PUBCOMP) {
      receipts.add(ack.reason());
    }
    if (ack.step() == Step.PUBREC && !ack.reason().isError()) {
      Packet.Ack release = new Packet.Ack(Step.PUBREL, ack.id(), Reason.SUCCESS);
      unanswered.put(ack.id(), release);
      send(release);
    } else {
      unanswered.remove(ack.id());
    }
  }

  /** One connection. What the broker sent before it died still arrives. */
  private final class Line implements Wire {
    final Life broker;
    Listener listener;
    long upNanos;
    private long downNanos;
    private boolean closed;
    private boolean ended;

    Line(Life broker) {
      this.broker = broker;
    }

    boolean isUp() {
      return !ended && broker.isAlive();
    }

    void arrive(Packet.FromClient packet) {
      if (!closed) {
        listener.onPackets(List.of(packet));
      }
    }

    @Override
    public void send(Packet.ToClient packet) {
      if (!closed && broker.isAlive()) {
        down(() -> take(packet));
      }
    }

    @Override
    public void close() {
      closed = true;
      down(() -> ended = true);
    }

    private void down(Runnable arrival) {
      downNanos = Math.max(downNanos, timeline.nanos() + timeline.anyNanosUpTo(LONGEST_DELAY));
      timeline.after(
          downNanos - timeline.nanos(),
          () -> {
            if (equals(line)) {
              arrival.run();
            }
          });
    }

    @Override
    public boolean isWritable() {
      return true;
    }

    @Override
    public boolean takesLarge(byte[] payload) {
      return true;
    }

    @Override
    public void setReading(boolean reading) {}

    @Override
    public String address() {
      return id;
    }
  }
}

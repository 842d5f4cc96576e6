package dev.sluice.broker.mqtt.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.delivery.Outlet;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.mqtt.packet.Wire;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * One client's connection.
 *
 * <pre>
 * OPENING   → CONNECTED  once its CONNECT is admitted, and what the CONNACK promises is saved
 * either    → CLOSED     on DISCONNECT, a fault, silence, a takeover, a revocation or a stop
 * </pre>
 *
 * <p>Packets take effect in order. While a CONNECT, a SUBSCRIBE or the like waits for something,
 * the connection is <em>held</em>: later packets wait behind it, and no more are read.
 */
final class Connection implements Wire.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final long CONNECT_LIMIT_NANOS = SECONDS.toNanos(30);

  /** A client may be silent for one and a half times its keep-alive [MQTT-3.1.2-22]. */
  private static final long SILENT_MILLIS_PER_SECOND = 1500;

  private enum State {
    OPENING,
    CONNECTED,
    CLOSED
  }

  /** What an admitted client has. */
  private record Seat(
      Session session,
      Outlet outlet,
      Gate.Watch watch,
      Publishing publishing,
      Subscribing subscribing) {}

  private final Parts parts;
  private final Lobby lobby;
  private final Wire wire;
  private final Doorstep doorstep;
  private final Queue<Packet.FromClient> deferred = new ArrayDeque<>(1);
  private State state = State.OPENING;
  private @Nullable Seat seat;
  private Version version = Version.V3_1_1;
  private @Nullable String clientId;
  private boolean held;
  private boolean waitsForDisk;
  private long heardNanos;
  private long silenceLimitNanos = CONNECT_LIMIT_NANOS;
  private Timers.@Nullable Timer timer;

  Connection(Parts parts, Lobby lobby, Wire wire, Doorstep doorstep) {
    this.parts = parts;
    this.lobby = lobby;
    this.wire = wire;
    this.doorstep = doorstep;
    heardNanos = parts.context().loop().nanos();
    timer = parts.timers().after(silenceLimitNanos, this::checkSilence);
  }

  @Override
  public void onPackets(List<Packet.FromClient> packets) {
    heardNanos = parts.context().loop().nanos();
    deferred.addAll(packets);
    guard(this::proceed);
  }

  @Override
  public void onWritable() {
    if (seat != null) {
      seat.session().subscriber.wake();
    }
  }

  Feeds feeds() {
    return lobby.feeds();
  }

  Version version() {
    return version;
  }

  void send(Packet.ToClient packet) {
    wire.send(packet);
  }

  /** Takes no further packet until {@link #release}. */
  void hold() {
    held = true;
  }

  /** Sends no message either, so that none overtakes the answer that is in the making. */
  void holdMessages() {
    requireNonNull(seat).outlet().setHeld(true);
  }

  void release() {
    held = false;
    heardNanos = parts.context().loop().nanos();
    if (seat != null) {
      seat.outlet().setHeld(false);
      seat.session().subscriber.wake();
    }
    soon(this::proceed);
  }

  /** Runs a task after those that the loop has queued, as {@link #guard} does. */
  void soon(Runnable task) {
    parts.context().loop().execute(() -> guard(task));
  }

  /**
   * Runs a task unless the connection is over. If it throws, this connection pays, and no other.
   */
  void guard(Runnable task) {
    try {
      if (state != State.CLOSED && !lobby.isStopped()) {
        task.run();
      }
    } catch (Violation fault) {
      if (fault.reason() == Reason.MALFORMED_PACKET || fault.reason() == Reason.PROTOCOL_ERROR) {
        parts.context().count(Counter.MQTT_PROTOCOL_ERRORS);
      }
      fail(fault.reason(), fault.text());
    } catch (RuntimeException e) {
      LOG.error(
          "Closing the MQTT connection with {} after a fault in Sluice. Please report it",
          wire.address(),
          e);
      fail(Reason.UNSPECIFIED_ERROR, "the broker has failed; its log says how");
    }
  }

  /** Gives an admitted client its session, and answers once that is saved. */
  void seat(Packet.Connect connect, Principal principal, Session session, Packet.ConnAck answer) {
    Outlet outlet = new Outlet(wire, connect.terms());
    Gate.Watch watch = parts.context().gate().watch(principal, why -> soon(() -> expel(why)));
    seat =
        new Seat(
            session,
            outlet,
            watch,
            new Publishing(parts, this, session, principal),
            new Subscribing(parts, lobby.sessions(), this, session, principal));
    session.subscriptions.holdTo(principal, feeds());
    session.attach(this, connect, principal, outlet);
    parts.saver().whenAllTried(() -> guard(() -> welcome(connect, principal, session, answer)));
  }

  String address() {
    return wire.address();
  }

  /** Tells the client why, if its version can be told, and closes. */
  void fail(Reason reason, String text) {
    if (state != State.CLOSED) {
      // Before version 5 a client cannot be told, so its operator has only this.
      LOG.atLevel(
              clientId == null || reason == Reason.KEEP_ALIVE_TIMEOUT ? Level.DEBUG : Level.INFO)
          .log("Closed MQTT client '{}' at {}: {}", clientId, wire.address(), text);
      // No DISCONNECT comes before a CONNACK [MQTT-3.14.0-1].
      if (state == State.CONNECTED) {
        send(new Packet.Disconnect(reason, text));
      } else if (seat == null && reason != Reason.KEEP_ALIVE_TIMEOUT) {
        send(new Packet.ConnAck(reason, false, null, Packet.UNSET, text));
      }
      close();
    }
  }

  /** Closes because the broker is stopping. The session stays as it was saved. */
  void abandon() {
    if (state == State.CONNECTED) {
      send(new Packet.Disconnect(Reason.SERVER_SHUTTING_DOWN, "this broker is stopping"));
    }
    close();
  }

  private void proceed() {
    boolean published = false;
    while (!held && state != State.CLOSED && !deferred.isEmpty()) {
      if (parts.inlet().isRefusing() && deferred.element() instanceof Packet.Publish) {
        hold();
        parts.inlet().afterOutcomes(() -> guard(this::release));
        break;
      }
      Packet.FromClient packet = deferred.remove();
      published |= packet instanceof Packet.Publish;
      take(packet);
    }
    if (published && !waitsForDisk && parts.inlet().isBusy()) {
      waitsForDisk = true;
      parts.inlet().whenIdle(this::onDiskIdle);
    }
    if (state != State.CLOSED) {
      wire.setReading(deferred.isEmpty() && !waitsForDisk);
    }
  }

  private void onDiskIdle() {
    waitsForDisk = false;
    heardNanos = parts.context().loop().nanos();
    soon(this::proceed);
  }

  private void take(Packet.FromClient packet) {
    if (packet instanceof Packet.End end) {
      if (end.fault() != null) {
        throw end.fault();
      }
      close();
    } else if (packet instanceof Packet.Connect connect) {
      version = connect.version();
      clientId = connect.clientId();
      hold();
      new Admission(parts, lobby, this, connect).start(doorstep);
    } else {
      take(packet, requireNonNull(seat));
    }
  }

  private void take(Packet.FromClient packet, Seat seated) {
    if (packet instanceof Packet.Publish publish) {
      seated.publishing().onPublish(publish);
    } else if (packet instanceof Packet.Ack ack && ack.step() == Packet.Step.PUBREL) {
      seated.publishing().onRelease(ack.id());
    } else if (packet instanceof Packet.Ack ack) {
      seated.session().subscriber.onAck(ack);
    } else if (packet instanceof Packet.Subscribe subscribe) {
      seated.subscribing().onSubscribe(subscribe, seated.publishing().owesAnswers());
    } else if (packet instanceof Packet.Unsubscribe unsubscribe) {
      seated.subscribing().onUnsubscribe(unsubscribe);
    } else if (packet instanceof Packet.Ping ping) {
      send(ping);
    } else if (packet instanceof Packet.Goodbye goodbye) {
      if (seated.session().endsWithConnection() && goodbye.sessionExpirySeconds() > 0) {
        throw Violation.protocolError(
            "DISCONNECT cannot prolong a session that CONNECT gave no expiry");
      }
      seated.session().onGoodbye(goodbye);
      close();
    }
  }

  private void welcome(
      Packet.Connect connect, Principal principal, Session session, Packet.ConnAck answer) {
    state = State.CONNECTED;
    send(answer);
    parts.timers().cancel(timer);
    silenceLimitNanos = MILLISECONDS.toNanos(SILENT_MILLIS_PER_SECOND * connect.keepAliveSeconds());
    timer =
        silenceLimitNanos == 0 ? null : parts.timers().after(silenceLimitNanos, this::checkSilence);
    release();
    session.subscriptions.resumeFeeds(this, principal);
  }

  /** The will goes at once, so that no restart can publish it. */
  private void expel(String why) {
    requireNonNull(seat).session().dropWill();
    fail(Reason.NOT_AUTHORIZED, why);
  }

  private void checkSilence() {
    // While it is not being read, the silence is the server's.
    long silentNanos = held || waitsForDisk ? 0 : parts.context().loop().nanos() - heardNanos;
    if (silentNanos < silenceLimitNanos) {
      timer = parts.timers().after(silenceLimitNanos - silentNanos, this::checkSilence);
    } else {
      fail(Reason.KEEP_ALIVE_TIMEOUT, "no packet has come in time");
    }
  }

  private void close() {
    Seat left = seat;
    state = State.CLOSED;
    seat = null;
    deferred.clear();
    parts.timers().cancel(timer);
    lobby.leave(this);
    wire.close();
    if (left != null) {
      left.watch().close();
      if (!lobby.isStopped()) {
        left.session().detach();
      }
    }
  }
}

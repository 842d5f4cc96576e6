package dev.sluice.broker.link;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Mark;
import dev.sluice.proto.wire.Ping;
import dev.sluice.proto.wire.Refused;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A transport, shared fairly among those who send on it, and closed if the other end falls silent.
 */
public final class Connection {
  /** Why a connection is not being read. */
  public enum Pause {
    /** Its batches wait for the disk. */
    DISK,
    /** This broker is stopping. */
    STOPPING,
    /** It does not read the answers that it asks for. */
    UNREAD
  }

  /** Looks at each message before it is sent. */
  public interface Screen {
    /** Returns what is to be sent in its place, or null for nothing. */
    @Nullable Message pass(Message message);
  }

  private static final Duration CHECK_INTERVAL = Protocol.PING_INTERVAL.dividedBy(2);
  private static final long CHECKS_TO_PING = Protocol.PING_INTERVAL.dividedBy(CHECK_INTERVAL);
  private static final long CHECKS_TO_DEATH = Protocol.SILENCE_LIMIT.dividedBy(CHECK_INTERVAL);

  /**
   * TLS makes a ping four times as large, so a link that has it waits this many checks longer to
   * send one, and to miss one. Idle, it then stays under 10 kB an hour.
   */
  private static final int CHECKS_MORE_WITH_TLS = 2;

  private final Context context;
  private final Transport transport;
  private final Turnstile waiting;
  private final Set<Pause> pauses = EnumSet.noneOf(Pause.class);
  private Screen screen = message -> message;
  private @Nullable Pacer pacer;
  private @Nullable Shaper shaper;
  private @Nullable String closedBecause;
  private long bytesSentAtCheck;
  private long bytesReceivedAtCheck;
  private int checksSinceSending;
  private int checksSinceHearing;

  /** Takes over a transport and starts watching it. */
  public Connection(Context context, Transport transport) {
    this.context = context;
    this.transport = transport;
    this.waiting = new Turnstile(context.loop(), this::hasRoom);
    if (!transport.isInProcess()) {
      context.loop().schedule(CHECK_INTERVAL, this::check);
    }
  }

  public Transport transport() {
    return transport;
  }

  /** Returns the bytes that have crossed, both ways together. */
  public long bytes() {
    return transport.bytesSent() + transport.bytesReceived();
  }

  /** Sends a frame, whether or not there is room. */
  public void send(Frame.Builder frame, Batch... batches) {
    send(Message.of(frame, batches), bytes -> {});
  }

  /** Sends a message, and tells the meter, on any thread, what it took on the wire. */
  public void send(Message offered, IntConsumer meter) {
    Message message = isOpen() ? screen.pass(offered) : null;
    if (message == null) {
      return;
    } else if (shaper != null) {
      shaper.offer(message, meter);
    } else {
      transmit(message, meter);
    }
    if (pacer != null && !message.batches().isEmpty() && pacer.spend(weightOf(message))) {
      mark(pacer);
    }
  }

  /** Has all that is sent from now on pass a screen. */
  public void screenBy(Screen next) {
    screen = next;
  }

  /** Returns how many messages wait for its rate to allow them. */
  public int heldMessages() {
    return shaper == null ? 0 : shaper.queuedMessages();
  }

  private void transmit(Message message, IntConsumer meter) {
    checksSinceSending = 0;
    transport.send(message, meter);
  }

  static long weightOf(Message message) {
    long weight = 0;
    for (Batch batch : message.batches()) {
      weight += batch.weight();
    }
    return weight;
  }

  /** Keeps the queue short from now on, as on a link, with at most so many bytes on their way. */
  void pace(long largestWindowBytes) {
    if (pacer == null) {
      pacer = new Pacer(context);
      mark(pacer);
    }
    pacer.limitTo(largestWindowBytes);
  }

  /** Holds it to a rate from now on. */
  void shape(long bytesPerSecond) {
    if (shaper == null) {
      shaper = new Shaper(context, bytesPerSecond, this::transmit, waiting::onRoom);
    }
  }

  private void mark(Pacer marking) {
    marking.onMarkSent();
    send(Frame.newBuilder().setMark(Mark.getDefaultInstance()));
  }

  /** Echoes the other end's mark, or takes the echo of one of this end's. */
  public void onMark(Mark mark) {
    if (!mark.getEcho()) {
      // It times the other direction, so it does not wait for this one's rate.
      transmit(
          Message.of(Frame.newBuilder().setMark(Mark.newBuilder().setEcho(true))), bytes -> {});
    } else if (pacer != null) {
      pacer.onEcho();
      if (pacer.needsMark()) {
        mark(pacer);
      }
      waiting.onRoom();
    }
  }

  /** Returns the most that readings should weigh in one message, lest others wait behind them. */
  public long messageBytes() {
    return pacer == null ? Long.MAX_VALUE : pacer.messageBytes();
  }

  private boolean hasRoom() {
    return transport.isWritable()
        && (pacer == null || pacer.isOpen())
        && (shaper == null || shaper.isIdle());
  }

  /** Returns whether there is room for readings. If not, {@code wake} runs when there is. */
  public boolean hasRoom(Runnable wake, boolean live) {
    if (waiting.admits(wake, live)) {
      return true;
    } else if (pacer != null) {
      pacer.onHeldBack();
    }
    return false;
  }

  /** Lets go of one who waits for room no longer. */
  public void stopWaiting(Runnable wake) {
    waiting.leave(wake);
  }

  /** The transport has become writable again. */
  public void onWritable() {
    setPaused(Pause.UNREAD, false);
    waiting.onRoom();
  }

  /** Sets or clears one reason not to read. */
  public void setPaused(Pause reason, boolean paused) {
    if (paused ? pauses.add(reason) : pauses.remove(reason)) {
      transport.setReading(pauses.isEmpty());
    }
  }

  public boolean isOpen() {
    return closedBecause == null;
  }

  /** Returns the first reason that was given for closing, once there is one. */
  public Optional<String> closedBecause() {
    return Optional.ofNullable(closedBecause);
  }

  /** Tells the other end why it will not be served, and closes. */
  public void refuse(String reason) {
    refuse(Refused.newBuilder().setReason(reason));
  }

  /** Refuses for a fault in the other end's credentials, which dialling again will not mend. */
  public void deny(String reason) {
    refuse(Refused.newBuilder().setReason(reason).setDenied(true));
  }

  private void refuse(Refused.Builder refusal) {
    if (isOpen()) {
      transmit(Message.of(Frame.newBuilder().setRefused(refusal)), bytes -> {});
    }
    close(refusal.getReason());
  }

  /** Closes the connection, unless it is closed. */
  public void close(String reason) {
    if (isOpen()) {
      closedBecause = reason;
      transport.close();
      if (shaper != null) {
        shaper.close();
      }
    }
  }

  // Counts checks, not time, so that a pause of this process is not taken for the other's silence.
  // Counts bytes, not frames, so that one large frame on a slow link is not either.
  private void check() {
    if (!isOpen()) {
      return;
    }
    boolean heard =
        transport.bytesReceived() != bytesReceivedAtCheck
            || pauses.contains(Pause.DISK)
            || (pauses.contains(Pause.UNREAD) && transport.bytesSent() != bytesSentAtCheck);
    bytesReceivedAtCheck = transport.bytesReceived();
    bytesSentAtCheck = transport.bytesSent();
    checksSinceHearing = heard ? 0 : checksSinceHearing + 1;
    int more =
        transport.identity().orElse(null) instanceof Identity.Broker ? CHECKS_MORE_WITH_TLS : 0;
    if (checksSinceHearing >= CHECKS_TO_DEATH + more) {
      close(
          "nothing heard for "
              + CHECK_INTERVAL.multipliedBy(checksSinceHearing).toSeconds()
              + " seconds");
      return;
    }
    if (++checksSinceSending > CHECKS_TO_PING + more && transport.isWritable()) {
      transmit(Message.of(Frame.newBuilder().setPing(Ping.getDefaultInstance())), bytes -> {});
    }
    context.loop().schedule(CHECK_INTERVAL, this::check);
  }
}

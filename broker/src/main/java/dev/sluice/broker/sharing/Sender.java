package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.link.Window;
import dev.sluice.broker.log.Joiner;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a {@link Flow} takes into slices for the link, and decides when each leaves.
 *
 * <p>Ranges in which nothing was wanted cost no frame of their own. They are added to the next
 * slice, or reported after a silence that doubles each time.
 */
final class Sender {
  private static final Duration GATHER_DELAY = Duration.ofMillis(5);
  private static final Duration SHORTEST_SILENCE = Duration.ofMillis(500);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);
  private static final long FULL_SLICE_BYTES = 128 << 10;
  private static final long MAX_SILENT_READINGS = 1 << 18;
  private static final int MAX_UNSENT_NOTES = 8;

  final Window window;

  private final Relay relay;
  private final Link link;
  private final int number;
  private final Meter meter;
  private final Chore flush;
  private final Chore breakSilence;
  private final Chore tell;
  private final Deque<String> notes = new ArrayDeque<>(0);
  private boolean closed;

  // Taken and not yet sent: the range from sentPosition to position, which serves takenVersion.
  private Joiner parts = new Joiner();
  private long partBytes;
  private long position;
  private int takenVersion;

  // What the neighbour has been told.
  private long sentPosition;
  private int sentVersion = -1;
  private boolean sentLive;
  private long sentEpoch;

  private long sentNanos;
  private Duration silence = SHORTEST_SILENCE;

  Sender(Relay relay, Link link, OpenFlow open, Meter meter) {
    this.relay = relay;
    this.link = link;
    this.number = open.getFlow();
    this.meter = meter;
    this.window = new Window(relay.context());
    this.flush = new Chore(relay.context().loop(), this::sendRows);
    this.breakSilence = new Chore(relay.context().loop(), this::breakSilence);
    this.tell = new Chore(relay.context().loop(), this::tell);
    this.position = open.getFrom();
    this.sentPosition = open.getFrom();
    this.sentEpoch = open.getEpoch();
  }

  /**
   * Takes all that a version of the cover wants before {@code upTo}.
   *
   * @param lost why the range is gone, if it is
   */
  void add(Batch wanted, long upTo, int version, @Nullable String lost) {
    if (version != takenVersion || lost != null) {
      sendTaken();
      takenVersion = version;
    }
    if (wanted.size() > 0) {
      while (!parts.offer(wanted)) {
        send(null);
      }
      partBytes += wanted.weight();
    }
    position = upTo;
    if (lost != null
        || isDue()
        || partBytes >= Math.min(FULL_SLICE_BYTES, link.connection().messageBytes())
        || position - sentPosition >= MAX_SILENT_READINGS) {
      send(lost);
    } else if (parts.rows() == 0) {
      breakSilence.after(silence);
    } else {
      // More is coming, and readings compress better together.
      flush.after(GATHER_DELAY);
    }
  }

  /** The flow is served in a version of its cover, and has nothing to add for now. */
  void onWaiting(int version) {
    if (version != takenVersion) {
      sendTaken();
      takenVersion = version;
    }
    if (isDue()) {
      send(null);
    }
  }

  /** Passes on a note for the subscribers, with the first slice or else at once. */
  void note(String text) {
    if (notes.size() < MAX_UNSENT_NOTES) {
      notes.add(text);
    }
    if (sentVersion >= 0) {
      tell.soon();
    }
  }

  /** Sends nothing more. */
  void close() {
    closed = true;
  }

  private void tell() {
    while (!notes.isEmpty() && !closed) {
      send(null);
    }
  }

  private boolean isDue() {
    return takenVersion != sentVersion
        || relay.isNearHead(position) != sentLive
        || (parts.rows() > 0 && position >= relay.head());
  }

  /** Reports all that has been taken, now. */
  void sendTaken() {
    if (position > sentPosition) {
      send(null);
    }
  }

  private void sendRows() {
    if (parts.rows() > 0) {
      send(null);
    }
  }

  private void breakSilence() {
    Duration left = silence.minus(relay.context().since(sentNanos));
    if (closed || position == sentPosition) {
      return;
    } else if (left.compareTo(Duration.ZERO) > 0) {
      breakSilence.after(left);
    } else {
      Duration doubled = silence.multipliedBy(2);
      silence = doubled.compareTo(LONGEST_SILENCE) < 0 ? doubled : LONGEST_SILENCE;
      send(null);
    }
  }

  private void send(@Nullable String lost) {
    if (closed) {
      return;
    }
    Batch batch = parts.join();
    sentLive = relay.isNearHead(position);
    var slice =
        dev.sluice.proto.wire.Slice.newBuilder()
            .setFlow(number)
            .setLength(position - sentPosition)
            .setVersion(takenVersion)
            .setBacklog(Math.max(0, relay.head() - position))
            .setBehind(!sentLive)
            .setCredit(window.spend(batch.weight()));
    if (lost != null) {
      slice.setLost(lost);
    }
    if (!notes.isEmpty()) {
      slice.setNote(notes.remove());
      tell.soon();
    }
    long epoch = relay.origin().lineage().latest();
    if (epoch != sentEpoch) {
      slice.setEpoch(epoch);
    }
    meter.tellDensity(relay, slice::setStoredBytesPerThousand);
    Frame frame = Frame.newBuilder().setSlice(slice).build();
    link.connection()
        .send(
            new Message(frame, batch.size() == 0 ? List.of() : List.of(batch)),
            bytes -> meter.addBytes(link, bytes));
    meter.addReadings(link, relay, slice.getLength(), batch.size());
    link.countSent(batch.size());
    silence = batch.size() == 0 ? silence : SHORTEST_SILENCE;
    parts = new Joiner();
    partBytes = 0;
    sentPosition = position;
    sentVersion = takenVersion;
    sentEpoch = epoch;
    sentNanos = relay.context().loop().nanos();
  }
}

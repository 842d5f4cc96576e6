package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.link.Window;
import dev.sluice.broker.log.Joiner;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.ChangeFlow;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a flow: filters an origin's readings by the neighbour's cover, cuts them to
 * its fields, and sends them under credit. The cover's versions are this reader's revisions.
 *
 * <p>Ranges in which nothing was wanted cost no frame of their own. They are added to the next
 * slice, or reported after a silence that doubles each time.
 */
final class Flow extends Reader {
  private static final Duration GATHER_DELAY = Duration.ofMillis(5);
  private static final Duration SHORTEST_SILENCE = Duration.ofMillis(500);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);
  private static final long FULL_SLICE_BYTES = 128 << 10;
  private static final long MAX_SILENT_READINGS = 1 << 18;

  private final Neighbour neighbour;
  private final Connection connection;
  private final int number;
  private final boolean alone;
  private final Cover cover = new Cover();
  private final Window window;
  private final Meter meter = new Meter();
  private final Chore flush;
  private final Chore breakSilence;
  private int version;
  private boolean closed;

  // Taken and not yet sent: the range from sentPosition on, which serves takenVersion.
  private Joiner parts = new Joiner();
  private long partBytes;
  private int takenVersion;

  // What the neighbour has been told.
  private long sentPosition;
  private int sentVersion = -1;
  private boolean sentLive;
  private long sentEpoch;
  private long sentBytesPerThousand;
  private long sentNanos;
  private Duration silence = SHORTEST_SILENCE;

  Flow(Relay relay, Neighbour neighbour, OpenFlow open) {
    super(relay, open.getFrom(), open.hasTo() ? open.getTo() : ENDLESS);
    this.neighbour = neighbour;
    this.connection = neighbour.link().connection();
    this.number = open.getFlow();
    this.alone = open.getAlone();
    this.window = new Window(relay.context());
    this.flush = new Chore(relay.context().loop(), this::sendRows);
    this.breakSilence = new Chore(relay.context().loop(), this::breakSilence);
    this.sentPosition = open.getFrom();
    this.sentEpoch = open.getEpoch();
    cover.apply(CoverChanges.fromWire(open.getCover()));
  }

  void onChange(ChangeFlow wire) {
    Change change = CoverChanges.fromWire(wire.getCover());
    cover.apply(change);
    version++;
    relay().widen(this, List.of(new Demand(change.added(), cover.fields())));
    if (wire.getNarrows()) {
      relay().narrow(this, List.of(), false);
    }
  }

  void onCredit() {
    window.onCredit();
  }

  /** Stops the flow; {@code mayReturn} if it was the link that went. */
  void close(boolean mayReturn) {
    closed = true;
    relay().remove(this, mayReturn);
  }

  @Override
  protected List<Demand> demands() {
    return List.of(cover.demand());
  }

  @Override
  protected FieldSet fields() {
    return cover.fields();
  }

  @Override
  protected int revision() {
    return version;
  }

  @Override
  protected boolean wantsToBeAlone() {
    return alone;
  }

  @Override
  protected boolean isReady() {
    return window.isOpen(wake()) && connection.hasRoom(wake(), relay().isNearHead(position()));
  }

  @Override
  protected void take(Slice slice, long upTo, int revision) {
    if (revision != takenVersion || slice.lost() != null) {
      sendTaken();
      takenVersion = revision;
    }
    Batch wanted = select(slice, slice.rowAt(position()), slice.rowAt(upTo));
    if (wanted.size() > 0) {
      while (!parts.offer(wanted)) {
        send(null);
      }
      partBytes += wanted.weight();
    }
    advanceTo(upTo);
    boolean atHead = upTo >= relay().head();
    if (slice.lost() != null) {
      send(slice.lost());
    } else if (hasNews()
        || partBytes >= FULL_SLICE_BYTES
        || (atHead && parts.rows() > 0)
        || upTo - sentPosition >= MAX_SILENT_READINGS) {
      send(null);
    } else if (parts.rows() == 0) {
      breakSilence.after(silence);
    } else {
      // More is coming, and readings compress better together.
      flush.after(GATHER_DELAY);
    }
  }

  private Batch select(Slice slice, int fromRow, int toRow) {
    int[] rows = new int[toRow - fromRow];
    Arrays.setAll(rows, i -> fromRow + i);
    int count =
        rows.length == 0 ? 0 : cover.select(new Evaluator(slice.batch()), rows, rows.length);
    slice.markTaken(rows, count);
    return count == 0 ? Batch.EMPTY : cover.fields().project(slice.batch()).gather(rows, count);
  }

  @Override
  protected void onWaiting(int revision) {
    if (revision != takenVersion) {
      sendTaken();
      takenVersion = revision;
    }
    if (hasNews() || (parts.rows() > 0 && position() >= relay().head())) {
      send(null);
    }
  }

  @Override
  protected void onEnded() {
    sendTaken();
    neighbour.onFlowEnded(number, false);
  }

  @Override
  protected void onDiverged() {
    neighbour.onFlowEnded(number, true);
  }

  private boolean hasNews() {
    return takenVersion != sentVersion || relay().isNearHead(position()) != sentLive;
  }

  private void sendTaken() {
    if (position() > sentPosition) {
      send(null);
    }
  }

  private void sendRows() {
    if (parts.rows() > 0) {
      send(null);
    }
  }

  private void breakSilence() {
    Duration left = silence.minus(relay().context().since(sentNanos));
    if (closed || position() == sentPosition) {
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
    sentLive = relay().isNearHead(position());
    var slice =
        dev.sluice.proto.wire.Slice.newBuilder()
            .setFlow(number)
            .setLength(position() - sentPosition)
            .setVersion(takenVersion)
            .setBacklog(sentLive ? 0 : relay().head() - position())
            .setCredit(window.spend(batch.weight()));
    if (lost != null) {
      slice.setLost(lost);
    }
    long epoch = relay().origin().lineage().latest();
    if (epoch != sentEpoch) {
      slice.setEpoch(epoch);
    }
    long perThousand = relay().storedBytesPerThousand();
    if (Math.abs(perThousand - sentBytesPerThousand) > sentBytesPerThousand / 8) {
      slice.setStoredBytesPerThousand(perThousand);
      sentBytesPerThousand = perThousand;
    }
    Frame frame = Frame.newBuilder().setSlice(slice).build();
    connection.send(
        new Message(frame, batch.size() == 0 ? List.of() : List.of(batch)), meter::addBytes);
    meter.addReadings(slice.getLength(), batch.size());
    silence = batch.size() == 0 ? silence : SHORTEST_SILENCE;
    parts = new Joiner();
    partBytes = 0;
    sentPosition = position();
    sentVersion = takenVersion;
    sentEpoch = epoch;
    sentNanos = relay().context().loop().nanos();
  }

  Status.Flow.Builder report() {
    return meter.report(relay(), cover, position(), end());
  }
}

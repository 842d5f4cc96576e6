package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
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
  private static final int MAX_UNSENT_NOTES = 8;

  private final Neighbour neighbour;
  private final Connection connection;
  private final int number;

  private final Cover cover = new Cover();
  private final Window window;
  private final Meter meter = new Meter();
  private final Chore flush;
  private final Chore breakSilence;
  private final Chore tell;
  private final Deque<String> notes = new ArrayDeque<>(0);
  private int version;
  private boolean closed;

  /** Until it first reaches the head, it is a replay, which a budget may pause. */
  private boolean replaying = true;

  private boolean paused;
  private long turnBytesLeft;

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
    this.tell = new Chore(relay.context().loop(), this::tell);
    this.sentPosition = open.getFrom();
    this.sentEpoch = open.getEpoch();
    cover.apply(CoverChanges.fromWire(open.getCover(), this::onUnreadable));
  }

  void onChange(ChangeFlow wire) {
    Change change = CoverChanges.fromWire(wire.getCover(), this::onUnreadable);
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
  protected void onNote(String text) {
    if (notes.size() < MAX_UNSENT_NOTES) {
      notes.add(text);
    }
    if (sentVersion >= 0) {
      tell.soon();
    }
  }

  private void onUnreadable(String term) {
    onNote(
        "'%s' runs a version of Sluice that cannot test %s, so it sends every reading; upgrade it"
            .formatted(neighbour.selfName(), Descriptions.shorten(term)));
  }

  private void tell() {
    while (!notes.isEmpty() && !closed) {
      send(null);
    }
  }

  @Override
  protected boolean isReady() {
    return window.isOpen(wake()) && hasTurn() && isWithinBudget();
  }

  // Turns are measured in bytes, so a flow that wants little passes over much of the log in one.
  private boolean hasTurn() {
    if (turnBytesLeft > 0 && connection.transport().isWritable()) {
      return true;
    }
    boolean given =
        connection.hasRoom(wake(), alone || (!replaying && relay().isNearHead(position())));
    turnBytesLeft = given ? connection.messageBytes() / 2 : 0;
    return given;
  }

  private boolean isWithinBudget() {
    boolean wasPaused = paused;
    paused = replaying && !neighbour.link().mayReplay(meter.bytes(), wake());
    if (paused && !wasPaused) {
      relay().context().count(Counter.REPLAYS_PAUSED);
      onNote(
          "the link from '%s' to '%s' is near its budget, so the backlog of '%s' at '%s' waits until that is renewed"
              .formatted(
                  neighbour.selfName(),
                  neighbour.link().name(),
                  relay().origin().stream(),
                  relay().origin().site().name()));
    }
    return !paused;
  }

  @Override
  protected void take(Slice slice, long offered, int revision) {
    if (revision != takenVersion || slice.lost() != null) {
      sendTaken();
      takenVersion = revision;
    }
    long fullBytes = Math.min(FULL_SLICE_BYTES, connection.messageBytes());
    int[] rows = IntStream.range(slice.rowAt(position()), slice.rowAt(offered)).toArray();
    int count =
        rows.length == 0 ? 0 : cover.select(new Evaluator(slice.batch()), rows, rows.length);
    Batch wanted =
        count == 0
            ? Batch.EMPTY
            : cover.fields().trim(cover.fields().project(slice.batch()).gather(rows, count));
    long upTo = offered;
    if (count > 1 && wanted.weight() > connection.messageBytes()) {
      count = (int) Math.max(1, connection.messageBytes() * count / wanted.weight());
      wanted = wanted.slice(0, count);
      upTo = slice.positionOf(rows[count]);
    }
    slice.markTaken(rows, count);
    if (wanted.size() > 0) {
      while (!parts.offer(wanted)) {
        send(null);
      }
      partBytes += wanted.weight();
    }
    advanceTo(upTo);
    boolean atHead = upTo >= relay().head();
    replaying &= !atHead;
    turnBytesLeft = atHead ? 0 : turnBytesLeft - wanted.weight();
    if (slice.lost() != null) {
      send(slice.lost());
    } else if (hasNews()
        || partBytes >= fullBytes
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

  @Override
  protected void onWaiting(int revision) {
    replaying &= position() < relay().head();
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
            .setBacklog(Math.max(0, relay().head() - position()))
            .setBehind(!sentLive)
            .setCredit(window.spend(batch.weight()));
    if (lost != null) {
      slice.setLost(lost);
    }
    if (!notes.isEmpty()) {
      slice.setNote(notes.remove());
      tell.soon();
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
        new Message(frame, batch.size() == 0 ? List.of() : List.of(batch)),
        bytes -> meter.addBytes(neighbour.link(), bytes));
    meter.addReadings(neighbour.link(), relay(), slice.getLength(), batch.size());
    neighbour.link().countSent(batch.size());
    silence = batch.size() == 0 ? silence : SHORTEST_SILENCE;
    parts = new Joiner();
    partBytes = 0;
    sentPosition = position();
    sentVersion = takenVersion;
    sentEpoch = epoch;
    sentNanos = relay().context().loop().nanos();
  }

  /** Returns the name of the neighbour that it feeds. */
  String destination() {
    return neighbour.link().name();
  }

  Status.Flow.Builder report() {
    return meter.report(relay(), cover, position(), end());
  }
}

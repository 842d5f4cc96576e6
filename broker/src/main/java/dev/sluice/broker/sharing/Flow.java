package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Connection;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.ChangeFlow;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The sending end of a flow: when it has credit and its turn on the link, it filters an origin's
 * readings by the neighbour's cover, cuts them to its fields, and hands them to its {@link Sender}.
 * The cover's versions are this reader's revisions.
 */
final class Flow extends Reader {
  private final Neighbour neighbour;
  private final Connection connection;
  private final int number;

  private final Cover cover = new Cover();
  private final Sender sender;
  private final Meter meter = new Meter();
  private int version;

  /** Until it first reaches the head, it is a replay, which a budget may pause. */
  private boolean replaying = true;

  private boolean paused;
  private long turnBytesLeft;

  Flow(Relay relay, Neighbour neighbour, OpenFlow open) {
    super(relay, open.getFrom(), open.hasTo() ? open.getTo() : ENDLESS);
    this.neighbour = neighbour;
    this.connection = neighbour.link().connection();
    this.number = open.getFlow();
    this.alone = open.getAlone();
    this.sender = new Sender(relay, neighbour.link(), open, meter);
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
    sender.window.onCredit();
  }

  /** Stops the flow; {@code mayReturn} if it was the link that went. */
  void close(boolean mayReturn) {
    sender.close();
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
    sender.note(text);
  }

  private void onUnreadable(String term) {
    onNote(
        "'%s' runs a version of Sluice that cannot test %s, so it sends every reading; upgrade it"
            .formatted(neighbour.selfName(), Descriptions.shorten(term)));
  }

  @Override
  protected boolean isReady() {
    return sender.window.isOpen(wake()) && hasTurn() && isWithinBudget();
  }

  @Override
  protected void stopWaiting() {
    neighbour.link().stopWaiting(wake());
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
    advanceTo(upTo);
    boolean atHead = upTo >= relay().head();
    replaying &= !atHead;
    turnBytesLeft = atHead ? 0 : turnBytesLeft - wanted.weight();
    sender.add(wanted, upTo, revision, slice.lost());
  }

  @Override
  protected void onWaiting(int revision) {
    replaying &= position() < relay().head();
    sender.onWaiting(revision);
  }

  @Override
  protected void onEnded() {
    sender.sendTaken();
    neighbour.onFlowEnded(number, false);
  }

  @Override
  protected void onDiverged() {
    neighbour.onFlowEnded(number, true);
  }

  /** Returns the name of the neighbour that it feeds. */
  String destination() {
    return neighbour.link().name();
  }

  Status.Flow.Builder report() {
    return meter.report(relay(), cover, position(), end());
  }
}

package dev.sluice.broker.sharing;

import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.Arrays;
import java.util.List;

/**
 * Reads a range of any origin for an operator: filtered exactly, cut to a set of fields, and at its
 * sink's pace. Across links it shares flows like any subscription. Used on the loop.
 */
public final class Scan extends Reader {
  /** Takes what a scan reads. It is never called from inside a call to the scan. */
  public interface Sink {
    /** Returns whether it can take more. If not, it calls {@link Scan#resume} once it can. */
    boolean isReady();

    /** Takes the wanted readings before {@code upTo}, perhaps none, with positions. */
    void onReadings(Batch readings, long upTo);

    /** A range is gone. An empty {@link #onReadings} up to its end follows. */
    void onLost(long from, long to, String reason);

    /** The origin is known to be sending what is wanted. Called once, before any readings. */
    default void onServed() {}

    /** The scan has reached its end. */
    void onEnded();

    /** The log has branched behind the scan's position or its end, and the scan has stopped. */
    void onDiverged();
  }

  private final Expr where;
  private final Demand demand;
  private final Sink sink;
  private boolean served;

  private Scan(Relay relay, long from, long to, Expr where, FieldSet fields, Sink sink) {
    super(relay, from, to);
    this.where = where;
    this.demand = new Demand(Terms.of(where), fields.union(FieldSet.of(where)));
    this.sink = sink;
  }

  /** Starts to read from {@code from} up to {@code to}, which may be {@link Reader#ENDLESS}. */
  public static Scan open(Relay relay, long from, long to, Expr where, FieldSet fields, Sink sink) {
    Scan scan = new Scan(relay, from, to, where, fields, sink);
    relay.add(scan);
    return scan;
  }

  /** The sink may be ready again. */
  public void resume() {
    wake().run();
  }

  /** Stops reading. The sink hears no more. */
  public void close() {
    relay().remove(this, false);
  }

  @Override
  protected List<Demand> demands() {
    return List.of(demand);
  }

  @Override
  protected FieldSet fields() {
    return demand.fields();
  }

  @Override
  protected int queryCount() {
    return 1;
  }

  @Override
  protected boolean isReady() {
    return sink.isReady();
  }

  @Override
  protected void take(Slice slice, long upTo, int revision) {
    long from = position();
    int firstRow = slice.rowAt(from);
    int[] rows = new int[slice.rowAt(upTo) - firstRow];
    Arrays.setAll(rows, i -> firstRow + i);
    int count =
        rows.length == 0 ? 0 : new Evaluator(slice.batch()).filter(where, rows, rows.length);
    slice.markTaken(rows, count);
    advanceTo(upTo);
    onWaiting(revision);
    if (slice.lost() != null) {
      sink.onLost(from, upTo, slice.lost());
    }
    sink.onReadings(
        count == 0 ? Batch.EMPTY : fields().project(slice.batch()).gather(rows, count), upTo);
  }

  @Override
  protected void onWaiting(int revision) {
    if (!served) {
      served = true;
      sink.onServed();
    }
  }

  @Override
  protected void onEnded() {
    sink.onEnded();
  }

  @Override
  protected void onDiverged() {
    sink.onDiverged();
  }
}

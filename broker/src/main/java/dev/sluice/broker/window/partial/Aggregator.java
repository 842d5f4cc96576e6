package dev.sluice.broker.window.partial;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Adds one origin's readings to tables, a column at a time. It allocates for each batch and each
 * new group, but not for a reading.
 */
public final class Aggregator {
  /** A table can make room only between steps, so this bounds what one step adds to it. */
  private static final int MAX_PARTIALS_PER_STEP = 32_768;

  private final Layout layout;
  private final long paneMillis;
  private final long origin;
  private final RowKeys keys = new RowKeys();
  private final Group probe = Group.probe(0);

  /** Makes one for panes of this length. */
  public Aggregator(Layout layout, long paneMillis, long origin) {
    this.layout = layout;
    this.paneMillis = paneMillis;
    this.origin = origin;
  }

  /** Returns the earliest pane of some readings, of which there is at least one. */
  public long firstPane(Batch readings) {
    long[] timesNanos = words(readings, Meta.TIME);
    return paneOf(Arrays.stream(timesNanos, 0, readings.size()).min().orElseThrow());
  }

  /** Adds readings that have their times and positions. */
  public void add(Batch readings, Table table) throws IOException {
    int step = MAX_PARTIALS_PER_STEP / Math.max(1, layout.measures().size());
    for (int from = 0; from < readings.size(); from += step) {
      addStep(readings.slice(from, Math.min(readings.size(), from + step)), table);
    }
  }

  private void addStep(Batch readings, Table table) throws IOException {
    int count = readings.size();
    int[] rows = IntStream.range(0, count).toArray();
    long[] timesNanos = words(readings, Meta.TIME);
    long[] positions = words(readings, Meta.POSITION);
    Evaluator evaluator = new Evaluator(readings);
    keys.load(layout.keys(), evaluator, rows, count);
    Group[] groups = new Group[count];
    for (int row = 0; row < count; row++) {
      groups[row] = table.find(probe.aim(paneOf(timesNanos[row]), keys, row));
    }
    long grown = 0;
    for (int measure = 0; measure < layout.measures().size(); measure++) {
      Expr argument = layout.measures().get(measure).argument();
      Column values =
          argument.equals(Expr.TRUE)
              ? Column.constant(count, true)
              : evaluator.evaluate(argument, rows, count);
      Partial.Inputs inputs = new Partial.Inputs(values, timesNanos, positions, origin);
      for (int row = 0; row < count; row++) {
        Partial partial = groups[row].partials[measure];
        grown -= partial.weight();
        partial.add(inputs, row);
        grown += partial.weight();
      }
    }
    table.settle(grown);
  }

  private long paneOf(long timeNanos) {
    return Math.floorDiv(timeNanos, Grid.nanos(paneMillis));
  }

  private static long[] words(Batch readings, Meta meta) {
    return Objects.requireNonNull(readings.meta(meta)).words();
  }
}

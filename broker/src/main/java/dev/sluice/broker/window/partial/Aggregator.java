package dev.sluice.broker.window.partial;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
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
  private final long paneNanos;
  private final long origin;
  private final RowKeys keys = new RowKeys();
  private final Group probe = Group.probe(0);

  /** Makes one for panes of this length. */
  public Aggregator(Layout layout, long paneMillis, long origin) {
    this.layout = layout;
    this.paneNanos = Grid.nanos(paneMillis);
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
    List<Column> keyColumns =
        layout.keys().stream().map(key -> evaluator.evaluate(key, rows, count)).toList();
    Group[] groups = groupsOf(keyColumns, timesNanos, count, table);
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

  /** Returns each row's group, having looked for only the first of rows that plainly share one. */
  private Group[] groupsOf(List<Column> keyColumns, long[] timesNanos, int count, Table table) {
    long[] panes = new long[count];
    Arrays.setAll(panes, row -> paneOf(timesNanos[row]));
    Likeness likeness = new Likeness(keyColumns, panes, count);
    int[] firsts = likeness.firstRows;
    int distinct = likeness.distinct;
    keys.load(keyColumns.stream().map(key -> key.gather(firsts, distinct)).toList(), distinct);
    Group[] found = new Group[distinct];
    for (int i = 0; i < distinct; i++) {
      found[i] = table.find(probe.aim(panes[firsts[i]], keys, i));
    }
    Group[] groups = new Group[count];
    for (int row = 0; row < count; row++) {
      groups[row] = found[likeness.classes[row]];
    }
    return groups;
  }

  private long paneOf(long timeNanos) {
    return Math.floorDiv(timeNanos, paneNanos);
  }

  private static long[] words(Batch readings, Meta meta) {
    return Objects.requireNonNull(readings.meta(meta)).words();
  }
}

package dev.sluice.broker.window;

import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Group;
import dev.sluice.broker.window.partial.Layout;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.WindowEdge;
import dev.sluice.predicate.query.Windowing;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** Turns groups into a query's rows. Immutable. */
final class Rows {
  /** A row to send, of the group at an index. */
  record Row(int group, long window, long revision, boolean retracted) {}

  /**
   * What a round says of the windows that it sends.
   *
   * @param missingSince by site, the first window that lacks its word
   * @param expiredBefore the windows before this may lack readings that have expired
   */
  record Marks(SortedMap<String, Long> missingSince, long expiredBefore) {
    List<String> missingFrom(long window) {
      return missingSince.keySet().stream()
          .filter(site -> missingSince.getOrDefault(site, window) <= window)
          .toList();
    }
  }

  /** Rows, as a host takes them. */
  record Built(Batch fields, Batch outputs) {}

  private final Windowing windowing;
  private final Layout layout;
  private final Grid windows;
  private final Expr having;
  private final List<String> names;
  private final List<Expr> outputs;

  Rows(Query query, Windowing windowing, Layout layout, Grid windows) {
    this.windowing = windowing;
    this.layout = layout;
    this.windows = windows;
    this.having = windowing.overGroups(windowing.having());
    this.names = query.outputs().stream().map(Query.Output::name).toList();
    this.outputs =
        query.outputs().stream()
            .map(output -> windowing.overGroups(Objects.requireNonNull(output.expr())))
            .toList();
  }

  /** Computes the aggregates of some groups. */
  Results results(List<Group> groups) {
    List<Column> terms = new ArrayList<>();
    terms.add(edges(groups, windows::startMillis));
    terms.add(edges(groups, windows::endMillis));
    terms.addAll(layout.results(groups, windowing.aggregates()));
    return new Results(new Evaluator(Layout.numbered(groups.size(), terms)));
  }

  private static Column edges(List<Group> groups, LongUnaryOperator edgeMillis) {
    long[] nanos =
        groups.stream().mapToLong(Group::pane).map(edgeMillis).map(Grid::nanos).toArray();
    return Column.of(nanos.length, Kind.TIME, nanos);
  }

  /** Some groups, with their aggregates. */
  final class Results {
    private final Evaluator evaluator;

    private Results(Evaluator evaluator) {
      this.evaluator = evaluator;
    }

    /** Returns the indexes of the groups that satisfy HAVING. */
    BitSet passing() {
      int[] all = IntStream.range(0, evaluator.batch().size()).toArray();
      int count = evaluator.filter(having, all, all.length);
      BitSet passing = new BitSet();
      for (int i = 0; i < count; i++) {
        passing.set(all[i]);
      }
      return passing;
    }

    /** Makes rows, which are in the order of their groups. */
    Built build(List<Row> rows, Marks marks) {
      int[] groups = rows.stream().mapToInt(Row::group).toArray();
      List<Column> columns =
          outputs.stream().map(expr -> evaluator.evaluate(expr, groups, groups.length)).toList();
      Batch fields = fields(rows, marks).keepFields(name -> !names.contains(name));
      return new Built(fields, Batch.of(groups.length, names, columns));
    }
  }

  private Batch fields(List<Row> rows, Marks marks) {
    BatchBuilder fields = new BatchBuilder();
    List<String> missing = List.of();
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      long startNanos = Grid.nanos(windows.startMillis(row.window));
      long endNanos = Grid.nanos(windows.endMillis(row.window));
      fields.field(WindowEdge.START.field()).setWord(i, Kind.TIME, startNanos);
      fields.field(WindowEdge.END.field()).setWord(i, Kind.TIME, endNanos);
      fields.field("@revision").setLong(i, row.revision);
      if (i == 0 || rows.get(i - 1).window != row.window) {
        missing = marks.missingFrom(row.window);
      }
      if (!missing.isEmpty()) {
        fields.field("@missing").set(i, missing);
      }
      if (row.retracted) {
        fields.field("@retracted").set(i, true);
      }
      if (row.window < marks.expiredBefore) {
        fields.field("@expired").set(i, true);
      }
      fields.endRow();
    }
    return fields.build();
  }
}

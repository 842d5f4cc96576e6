package dev.sluice.broker.window.partial;

import dev.sluice.broker.operator.Attribution;
import dev.sluice.predicate.key.RowKeys;
import dev.sluice.predicate.query.Aggregate;
import dev.sluice.predicate.query.Aggregate.Fold;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What groups are keyed by and keep, and how they are written as a <i>page</i>: a batch of the
 * pane, the keys and each partial's columns, named by their indexes. Pages cross links and go to
 * disk.
 *
 * @param measures one for each partial
 */
public record Layout(List<Expr> keys, List<Aggregate> measures) {
  /** Makes the layout that serves some aggregates. */
  public Layout {
    keys = List.copyOf(keys);
    measures = measures.stream().map(Layout::measureFor).distinct().toList();
  }

  private static Aggregate measureFor(Aggregate aggregate) {
    return aggregate.fold() == Fold.AVG ? new Aggregate(Fold.SUM, aggregate.argument()) : aggregate;
  }

  /** Returns a batch of these columns, named by their indexes. */
  public static Batch numbered(int size, List<Column> columns) {
    return Batch.of(
        size, IntStream.range(0, columns.size()).mapToObj(Integer::toString).toList(), columns);
  }

  Partial[] emptyPartials() {
    Partial[] partials = new Partial[measures.size()];
    for (int i = 0; i < partials.length; i++) {
      partials[i] = Partial.empty(measures.get(i).fold());
    }
    return partials;
  }

  /** Returns a new group that holds the readings of two with the same pane and key. */
  public Group sum(Group one, Group other) {
    Group sum = one.with(emptyPartials());
    sum.merge(one);
    sum.merge(other);
    return sum;
  }

  /** Returns where each measure's columns start in a page, and then the page's width. */
  private int[] offsets() {
    int[] offsets = new int[measures.size() + 1];
    offsets[0] = 1 + keys.size();
    Partial[] partials = emptyPartials();
    for (int i = 0; i < partials.length; i++) {
      offsets[i + 1] = offsets[i] + partials[i].width();
    }
    return offsets;
  }

  /** Writes groups as a page. */
  public Batch page(List<Group> groups) {
    int[] offsets = offsets();
    ColumnBuilder[] columns = builders(offsets[measures.size()], groups.size());
    for (int row = 0; row < groups.size(); row++) {
      Group group = groups.get(row);
      columns[0].setLong(row, group.pane());
      writeKey(group, columns, 1, row);
      for (int i = 0; i < group.partials.length; i++) {
        group.partials[i].write(columns, offsets[i], row);
      }
    }
    return numbered(groups.size(), built(columns, groups.size()));
  }

  /** Returns a page in which each key that a site's name decides is as that name has it. */
  public Batch attribute(Batch page, Attribution site) {
    Batch attributed = page;
    for (int i = 0; i < keys.size(); i++) {
      String name = Integer.toString(1 + i);
      Column key = site.valueOf(keys.get(i), page.size()).orElse(null);
      if (key != null) {
        attributed =
            attributed
                .keepFields(other -> !other.equals(name))
                .beside(Batch.of(page.size(), List.of(name), List.of(key)));
      }
    }
    return attributed;
  }

  /** Reads a page that was written in a layout with the same keys, and at least these measures. */
  public List<Group> groups(Batch page, Layout written) {
    int[] offsets = written.offsets();
    int[] firsts = measures.stream().mapToInt(m -> offsets[written.measures.indexOf(m)]).toArray();
    Column absent = Column.absent(page.size());
    Column[] columns = new Column[offsets[written.measures.size()]];
    for (int i = 0; i < columns.length; i++) {
      Column column = page.column(Integer.toString(i));
      columns[i] = column == null ? absent : column;
    }
    RowKeys rowKeys = new RowKeys();
    rowKeys.load(Arrays.asList(columns).subList(1, 1 + keys.size()), page.size());
    Group probe = Group.probe(0);
    List<Group> groups = new ArrayList<>(page.size());
    for (int row = 0; row < page.size(); row++) {
      Group group = probe.aim(columns[0].words()[row], rowKeys, row).with(emptyPartials());
      for (int i = 0; i < firsts.length; i++) {
        group.partials[i].read(columns, firsts[i], row);
      }
      groups.add(group);
    }
    return groups;
  }

  /** Returns a column for each key, then one for each of some aggregates that this serves. */
  public List<Column> results(List<Group> groups, List<Aggregate> aggregates) {
    int[] served = aggregates.stream().mapToInt(a -> measures.indexOf(measureFor(a))).toArray();
    ColumnBuilder[] columns = builders(keys.size() + served.length, groups.size());
    Cell result = new Cell();
    for (int row = 0; row < groups.size(); row++) {
      Group group = groups.get(row);
      writeKey(group, columns, 0, row);
      for (int i = 0; i < served.length; i++) {
        group.partials[served[i]].result(aggregates.get(i).fold(), result);
        result.store(columns[keys.size() + i], row);
      }
    }
    return built(columns, groups.size());
  }

  private static void writeKey(Group group, ColumnBuilder[] columns, int first, int row) {
    byte[] key = group.key();
    List<@Nullable Object> parts = RowKeys.values(key, 0, key.length);
    for (int i = 0; i < parts.size(); i++) {
      columns[first + i].set(row, parts.get(i));
    }
  }

  private static ColumnBuilder[] builders(int width, int size) {
    ColumnBuilder[] columns = new ColumnBuilder[width];
    Arrays.setAll(columns, i -> new ColumnBuilder(size));
    return columns;
  }

  private static List<Column> built(ColumnBuilder[] columns, int size) {
    return Arrays.stream(columns).map(column -> column.build(size)).toList();
  }
}

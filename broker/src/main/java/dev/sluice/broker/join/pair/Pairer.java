package dev.sluice.broker.join.pair;

import dev.sluice.broker.join.vector.Keying;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.operator.Attribution;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Join;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Turns held readings into a query's rows, a page at a time. Immutable. */
public final class Pairer {
  /** The readings of one side that a round may pair. */
  public record Input(Holdings holdings, Provenance provenance, Range range) {}

  /**
   * Some rows, and where the next page starts.
   *
   * @param fields what {@code *} stands for
   */
  public record Page(Batch fields, Batch outputs, Spot next) {}

  private final Query query;
  private final Join join;
  private final long pageWeight;

  /** Makes one whose pages take about so much memory. */
  public Pairer(Query query, Join join, long pageWeight) {
    this.query = query;
    this.join = join;
    this.pageWeight = pageWeight;
  }

  /** Returns the page that starts at a spot in the driving side's range. It may block. */
  public Page page(Input left, Input right, boolean rightDrives, Spot from) throws IOException {
    Input driver = rightDrives ? right : left;
    Input partner = rightDrives ? left : right;
    int reach = Keying.reach(join.withinNanos());
    Candidates found =
        new Candidates(driver.holdings, partner.holdings, partner.range, reach, pageWeight);
    Spot next = found.fill(from, driver.range.to());
    if (found.drivers.isEmpty() || !mayPass(left, join.left()) || !mayPass(right, join.right())) {
      return new Page(Batch.EMPTY, Batch.EMPTY, next);
    }
    Batch drivers = driver.holdings.take(found.drivers).withProvenance(driver.provenance);
    Batch partners = partner.holdings.take(found.partners).withProvenance(partner.provenance);
    Batch lefts = rightDrives ? partners : drivers;
    Batch rights = rightDrives ? drivers : partners;
    Evaluator pairs = Evaluator.ofPairs(join, lefts, rights);

    int[] rows = new int[lefts.size()];
    int count = pairs.filter(join.sameKeys(), rows, keepWithin(lefts, rights, rows));
    for (int i = 0; i < count; i++) {
      driver.holdings.onPaired(found.drivers.getLong(rows[i]));
      partner.holdings.onPaired(found.partners.getLong(rows[i]));
    }
    count = pairs.filter(join.across(), rows, count);
    return new Page(starred(lefts, rights, rows, count), outputs(pairs, rows, count), next);
  }

  private static boolean mayPass(Input input, Join.Side side) {
    return new Attribution(input.provenance).mayHold(side.keys().where());
  }

  private int keepWithin(Batch lefts, Batch rights, int[] rows) {
    long[] leftTimes = Keying.words(lefts, Meta.TIME);
    long[] rightTimes = Keying.words(rights, Meta.TIME);
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      // Times in neighbouring buckets are too close for the difference to overflow.
      if (Math.abs(leftTimes[row] - rightTimes[row]) <= join.withinNanos()) {
        rows[count++] = row;
      }
    }
    return count;
  }

  private Batch outputs(Evaluator pairs, int[] rows, int count) {
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Query.Output output : query.outputs()) {
      if (output.expr() != null) {
        names.add(output.name());
        columns.add(pairs.evaluate(output.expr(), rows, count));
      }
    }
    return Batch.of(count, names, columns);
  }

  /** If both sides' fields are selected, each name starts with its side's alias and a dot. */
  private Batch starred(Batch lefts, Batch rights, int[] rows, int count) {
    boolean both = join.left().starred() && join.right().starred();
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Join.Side side : join.sides()) {
      Batch batch = FieldSet.ALL.project(side.alias().equals(join.left().alias()) ? lefts : rights);
      for (int i = 0; side.starred() && i < batch.width(); i++) {
        names.add(both ? side.label(batch.name(i)) : batch.name(i));
        columns.add(batch.column(i).gather(rows, count));
      }
    }
    return Batch.of(count, names, columns);
  }
}

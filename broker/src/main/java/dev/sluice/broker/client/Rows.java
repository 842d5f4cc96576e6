package dev.sluice.broker.client;

import dev.sluice.broker.sharing.Slice;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Delivery;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows of one delivery: each matched reading once, with the queries that matched it, and a
 * column for each distinct expression that they select.
 */
final class Rows {
  /** The heaviest delivery. Text may take three bytes a character in a frame. */
  static final long MAX_BYTES = Protocol.MAX_FRAME_BYTES / 3;

  static final String TOO_LARGE = "a row of the answer is larger than " + MAX_BYTES + " bytes";

  private static final int MAX_OUTPUT_CELLS = 1 << 18;

  private final Hits hits;
  private final int firstHit;
  private final int[] picked;
  private final Map<String, Expr> columns = new LinkedHashMap<>();
  private boolean selectsAll;
  private boolean oneQuery = true;
  private int count;
  private int toRow;
  private Batch fields = Batch.EMPTY;
  private Batch outputs = Batch.EMPTY;

  /**
   * Takes the hits from one row up to another, or as many of them as a frame holds.
   *
   * @param serial a number that no other delivery on this connection has
   */
  Rows(Slice slice, Hits hits, int fromRow, int toRow, long serial) {
    this.hits = hits;
    this.firstHit = hits.indexOf(fromRow);
    this.toRow = toRow;
    int endHit = hits.indexOf(toRow);
    this.picked = new int[Math.min(endHit - firstHit, toRow - fromRow)];
    for (int i = firstHit; i < endHit; i++) {
      if (count == 0 || picked[count - 1] != hits.row(i)) {
        picked[count++] = hits.row(i);
      }
      oneQuery &= hits.query(i).number() == hits.query(firstHit).number();
      Projection projection = hits.query(i).projection();
      if (projection.countedIn != serial) {
        projection.countedIn = serial;
        selectsAll |= projection.selectsAll;
        columns.putAll(projection.columns);
      }
    }
    if (count > 0) {
      keep(Math.max(1, MAX_OUTPUT_CELLS / Math.max(1, columns.size())));
      for (evaluate(slice.batch()); weight() > MAX_BYTES && count > 1; evaluate(slice.batch())) {
        keep(count / 2);
      }
      slice.markTaken(picked, count);
    }
  }

  private void keep(int rows) {
    if (rows < count) {
      count = rows;
      toRow = picked[rows];
    }
  }

  private void evaluate(Batch batch) {
    fields = Projection.starOf(batch.withTimes(null), selectsAll).gather(picked, count);
    Evaluator evaluator = new Evaluator(batch);
    List<String> names = new ArrayList<>();
    List<Column> values = new ArrayList<>();
    columns.forEach(
        (name, expr) -> {
          Column column = evaluator.evaluate(expr, picked, count);
          if (!column.isAll(Kind.ABSENT)) {
            names.add(name);
            values.add(column);
          }
        });
    outputs = Batch.of(count, names, values);
  }

  int count() {
    return count;
  }

  /** Returns the first row that these leave for a later delivery. */
  int toRow() {
    return toRow;
  }

  long weight() {
    return fields.weight() + outputs.weight();
  }

  List<Batch> batches() {
    return List.of(fields, outputs);
  }

  /** Returns the subscriptions whose queries matched. */
  List<Subscription> subscriptions() {
    List<Subscription> found = new ArrayList<>();
    for (int i = firstHit, end = hits.indexOf(toRow); i < end; i++) {
      found.add(hits.query(i).part().subscription());
    }
    return found;
  }

  /** Adds to a delivery which queries each row matched. */
  void describe(Delivery.Builder delivery) {
    if (oneQuery) {
      delivery.setOnlyMatch(hits.query(firstHit).number());
      return;
    }
    int endHit = hits.indexOf(toRow);
    boolean oneEach = endHit - firstHit == count;
    for (int i = firstHit, rowStart = firstHit; i < endHit; i++) {
      delivery.addMatches(hits.query(i).number());
      if (!oneEach && (i + 1 == endHit || hits.row(i + 1) != hits.row(i))) {
        delivery.addMatchCounts(i + 1 - rowStart);
        rowStart = i + 1;
      }
    }
  }
}

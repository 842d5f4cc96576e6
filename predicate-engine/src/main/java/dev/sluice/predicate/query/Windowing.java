package dev.sluice.predicate.query;

import static java.util.stream.Collectors.joining;

import dev.sluice.predicate.query.Query.Output;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * {@code WINDOW}, with its {@code GROUP BY} and {@code HAVING}. Windows are half-open, and start at
 * the multiples of their advance.
 *
 * @param advanceMillis from one window's start to the next; the size, if they tumble
 * @param graceMillis how long after its end a window waits for stragglers
 * @param keys in a canonical order, so that equal groupings are equal lists
 * @param aggregates each one that the SELECT list or HAVING uses, once
 */
public record Windowing(
    long sizeMillis,
    long advanceMillis,
    long graceMillis,
    List<Expr> keys,
    List<Aggregate> aggregates,
    Expr having)
    implements Operation {
  /** The most keys, and the most aggregates, so that a group's size is bounded. */
  public static final int MAX_TERMS = 256;

  static final long DEFAULT_GRACE_MILLIS = 2000;

  /** Makes the clause. */
  public Windowing {
    keys = keys.stream().distinct().sorted(Comparator.comparing(Expr::sql)).toList();
    aggregates = List.copyOf(aggregates);
  }

  /** Returns the query that selects just this clause's aggregates, of which it needs one. */
  public Query query(String stream, Expr where) {
    List<Output> outputs = new ArrayList<>();
    aggregates.forEach(each -> outputs.add(new Output("a" + outputs.size(), each)));
    return new Query(Source.of(stream), outputs, where, this, List.of());
  }

  /** Returns what each group has one value of: the window's edges, the keys, the aggregates. */
  public List<Expr> terms() {
    List<Expr> terms = new ArrayList<>(List.of(WindowEdge.START, WindowEdge.END));
    terms.addAll(keys);
    terms.addAll(aggregates);
    return terms;
  }

  /**
   * Returns an output, or HAVING, as an expression over a batch of groups. That batch has a field
   * for each of the {@link #terms}, named by its index in decimal.
   */
  public Expr overGroups(Expr expr) {
    List<Expr> terms = terms();
    return Rewriter.replace(
        expr,
        part -> {
          int index = terms.indexOf(part);
          return index < 0 ? null : Path.of(Integer.toString(index));
        });
  }

  @Override
  public List<Expr> reads() {
    List<Expr> reads = new ArrayList<>(keys);
    reads.add(having);
    reads.add(Path.TIME);
    return reads;
  }

  @Override
  public String clauses(String where) {
    return " WINDOW "
        + (advanceMillis == sizeMillis ? "TUMBLING" : "HOPPING")
        + " (SIZE "
        + duration(sizeMillis)
        + (advanceMillis == sizeMillis ? "" : ", ADVANCE BY " + duration(advanceMillis))
        + (graceMillis == DEFAULT_GRACE_MILLIS ? "" : ", GRACE " + duration(graceMillis))
        + ")"
        + where
        + (keys.isEmpty()
            ? ""
            : keys.stream().map(Expr::sql).collect(joining(", ", " GROUP BY ", "")))
        + (having.equals(Expr.TRUE) ? "" : " HAVING " + having.sql());
  }

  private static String duration(long millis) {
    return Durations.sql(TimeUnit.MILLISECONDS.toNanos(millis));
  }
}

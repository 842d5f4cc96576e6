package dev.sluice.predicate.query;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code DEDUP BY keys WITHIN span}: drops a reading if one with the same key that was already kept
 * lies within the span of it, inclusive, before or after, by {@code @time}.
 *
 * @param errorRate the share of readings that may be dropped wrongly; zero unless APPROXIMATE
 */
public record Dedup(List<Expr> keys, long spanNanos, double errorRate) implements Operation {
  /** Makes the clause, of one or more keys. */
  public Dedup {
    keys = List.copyOf(keys);
  }

  /** Returns whether the query said APPROXIMATE. */
  public boolean isApproximate() {
    return errorRate > 0;
  }

  @Override
  public List<Expr> reads() {
    List<Expr> reads = new ArrayList<>(keys);
    reads.add(Path.TIME);
    return reads;
  }

  @Override
  public String clauses(String where) {
    String rate = BigDecimal.valueOf(errorRate).stripTrailingZeros().toPlainString();
    return where
        + keys.stream().map(Expr::sql).collect(joining(", ", " DEDUP BY ", " WITHIN "))
        + Durations.sql(spanNanos)
        + (isApproximate() ? " APPROXIMATE " + rate : "");
  }
}

package dev.sluice.predicate.query;

import dev.sluice.predicate.grammar.SqlParser.DedupContext;
import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.RateContext;
import java.util.ArrayList;
import java.util.List;

/** Reads a DEDUP clause. */
final class DedupReader {
  /** Below this, keys whose 64-bit hashes collide would count against the rate. */
  private static final double MIN_ERROR_RATE = 1e-9;

  private static final double MAX_ERROR_RATE = 0.5;

  private DedupReader() {}

  static Dedup read(DedupContext text, QueryReader reader) {
    List<Expr> keys = new ArrayList<>();
    for (ExpressionContext item : text.expression()) {
      Expr key = reader.value(item);
      if (Constants.isConstant(key)) {
        throw new QueryException(
            item.start,
            "a constant tells no readings apart; name a field, in double quotes if any");
      }
      keys.add(key);
    }
    if (text.duration() == null) {
      throw new QueryException(
          text.start, "DEDUP needs a span after its keys, such as WITHIN 60 SECONDS");
    }
    long spanNanos = Durations.nanos(text.duration());
    return new Dedup(keys, spanNanos, text.rate() == null ? 0 : errorRate(text.rate()));
  }

  private static double errorRate(RateContext text) {
    Clauses.requireWord(text.start, "APPROXIMATE");
    double rate = Double.parseDouble(text.stop.getText());
    if (text.MINUS() != null || rate < MIN_ERROR_RATE || rate > MAX_ERROR_RATE) {
      throw new QueryException(
          text.stop,
          "APPROXIMATE takes the share of readings that may be dropped wrongly, from 1e-9 to 0.5,"
              + " such as 0.001; leave it out for none");
    }
    return rate;
  }
}

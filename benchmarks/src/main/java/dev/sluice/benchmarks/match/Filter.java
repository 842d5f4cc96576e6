package dev.sluice.benchmarks.match;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import java.util.List;

/** A generated subscription: an OR of ANDs of ranges, in a form that any peer can take. */
public record Filter(List<List<Range>> disjuncts) {
  /** A test of one field: a closed range, or a strict threshold if one bound is infinite. */
  public record Range(String field, double low, double high) {
    static Range above(String field, double threshold) {
      return new Range(field, threshold, Double.POSITIVE_INFINITY);
    }

    static Range below(String field, double threshold) {
      return new Range(field, Double.NEGATIVE_INFINITY, threshold);
    }

    /** Returns the least double that passes. */
    public double least() {
      return high == Double.POSITIVE_INFINITY ? Math.nextUp(low) : low;
    }

    /** Returns the greatest double that passes. */
    public double greatest() {
      return low == Double.NEGATIVE_INFINITY ? Math.nextDown(high) : high;
    }

    private Expr condition() {
      if (low == high) {
        return compare(Comparison.EQ, low);
      } else if (high == Double.POSITIVE_INFINITY) {
        return compare(Comparison.GT, low);
      } else if (low == Double.NEGATIVE_INFINITY) {
        return compare(Comparison.LT, high);
      }
      return Expr.and(List.of(compare(Comparison.GE, low), compare(Comparison.LE, high)));
    }

    private Expr compare(Comparison op, double bound) {
      Object value = bound == Math.rint(bound) ? (Object) (long) bound : (Object) bound;
      return new Expr.Compare(op, Path.of(field), new Expr.Literal(value));
    }
  }

  /** Returns the filter as a condition. */
  public Expr condition() {
    return Expr.or(
        disjuncts.stream()
            .map(ranges -> Expr.and(ranges.stream().map(Range::condition).toList()))
            .toList());
  }

  /** Returns the filter as the text that follows WHERE. */
  public String sql() {
    return condition().sql();
  }
}

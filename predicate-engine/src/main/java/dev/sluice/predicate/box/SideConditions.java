package dev.sluice.predicate.box;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Members;
import dev.sluice.predicate.query.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes a side as a short condition, which {@link Terms} reads back as the same side. */
final class SideConditions {
  private SideConditions() {}

  static Expr of(Side side, Path path) {
    if (side.overlaps(Side.of(Domain.OTHER))) {
      return allBut(Side.ALL.minus(side), path);
    }
    List<Expr> parts = new ArrayList<>();
    for (Domain domain : Domain.values()) {
      Side part = side.intersect(Side.of(domain));
      if (!part.isEmpty()) {
        addDomain(part, domain, path, parts);
      }
    }
    return Expr.or(parts);
  }

  /** No comparison is true of a list or a map, so a side that holds them says what it lacks. */
  private static Expr allBut(Side missing, Path path) {
    if (missing.isEmpty()) {
      return Expr.TRUE;
    }
    Expr outside = of(missing, path);
    return missing.equals(Side.of(Domain.ABSENT))
        ? new Expr.Not(outside)
        : Expr.or(List.of(new Expr.Not(outside), new Expr.IsNull(outside)));
  }

  private static void addDomain(Side side, Domain domain, Path path, List<Expr> parts) {
    if (domain == Domain.ABSENT) {
      parts.add(new Expr.IsNull(path));
      return;
    }
    List<Object> holes = Side.of(domain).minus(side).values();
    if (holes != null && !holes.isEmpty()) {
      parts.add(
          holes.size() == 1
              ? compare(Comparison.NE, path, holes.get(0))
              : new Expr.Not(oneOf(path, holes)));
      return;
    }
    List<Object> values = new ArrayList<>();
    for (Interval interval : side.intervals()) {
      Object value = interval.onlyValue();
      if (value == null) {
        parts.add(range(interval, path));
      } else {
        values.add(value);
      }
    }
    if (!values.isEmpty()) {
      parts.add(oneOf(path, values));
    }
  }

  private static Expr range(Interval interval, Path path) {
    Cut low = interval.low();
    Cut high = interval.high();
    if (interval.isWholeDomain() && interval.domain() != Domain.TEXT) {
      Object any = interval.domain() == Domain.TIME ? Instant.EPOCH : (Object) 0L;
      return Expr.or(List.of(compare(Comparison.LT, path, any), compare(Comparison.GE, path, any)));
    }
    List<Expr> ends = new ArrayList<>(2);
    Object from = low.value();
    Object to = high.value();
    if (from != null && (to == null || !low.isUnbounded())) {
      ends.add(compare(low.isAbove() ? Comparison.GT : Comparison.GE, path, from));
    }
    if (to != null) {
      ends.add(compare(high.isAbove() ? Comparison.LE : Comparison.LT, path, to));
    }
    return Expr.and(ends);
  }

  private static Expr oneOf(Path path, List<Object> values) {
    return values.size() == 1
        ? compare(Comparison.EQ, path, values.get(0))
        : new Expr.In(path, Members.of(values.stream().map(Expr.Literal::new).toList()));
  }

  private static Expr compare(Comparison op, Path path, Object value) {
    return new Expr.Compare(op, path, new Expr.Literal(value));
  }
}

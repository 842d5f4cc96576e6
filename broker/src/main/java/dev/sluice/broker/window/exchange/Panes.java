package dev.sluice.broker.window.exchange;

import static java.util.stream.Collectors.joining;

import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Layout;
import dev.sluice.predicate.query.Aggregate;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Durations;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.Windowing;
import dev.sluice.readings.Values;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** What is wanted of an origin: partials of the readings that pass a filter, by pane and key. */
public record Panes(Expr where, Layout layout, long paneMillis, long graceMillis) {
  /** Panes are shared only if that makes them at most this many times as many. */
  private static final int MAX_REFINEMENT = 2;

  /** Returns the longest panes that a query's windows can be made of. */
  public static Panes of(Windowing windowing, Expr where) {
    List<Aggregate> aggregates = windowing.aggregates();
    return new Panes(
        Expr.and(conjuncts(where).stream().sorted(Comparator.comparing(Expr::sql)).toList()),
        new Layout(
            windowing.keys(), aggregates.isEmpty() ? List.of(Aggregate.COUNT_ALL) : aggregates),
        gcd(windowing.sizeMillis(), windowing.advanceMillis()),
        windowing.graceMillis());
  }

  /** Returns what a query asks for, if it has windows. */
  public static Optional<Panes> of(Query query) {
    return query
        .operation()
        .filter(Windowing.class::isInstance)
        .map(windowing -> of((Windowing) windowing, query.where()));
  }

  /** Returns panes that serve all of some that agree in filter and keys, if those are worth it. */
  static Optional<Panes> common(Collection<Panes> all) {
    Set<Aggregate> measures = new LinkedHashSet<>();
    long paneMillis = 0;
    long shortestMillis = Long.MAX_VALUE;
    long graceMillis = Long.MAX_VALUE;
    for (Panes panes : all) {
      measures.addAll(panes.layout.measures());
      paneMillis = gcd(paneMillis, panes.paneMillis);
      shortestMillis = Math.min(shortestMillis, panes.paneMillis);
      graceMillis = Math.min(graceMillis, panes.graceMillis);
    }
    if (MAX_REFINEMENT * paneMillis < shortestMillis || measures.size() > Windowing.MAX_TERMS) {
      return Optional.empty();
    }
    Panes any = all.iterator().next();
    Layout layout = new Layout(any.layout.keys(), List.copyOf(measures));
    return Optional.of(new Panes(any.where, layout, paneMillis, graceMillis));
  }

  /** Returns whether others, with the same filter and keys, can be made of these. */
  boolean covers(Panes other) {
    return other.paneMillis % paneMillis == 0
        && graceMillis <= other.graceMillis
        && layout.measures().containsAll(other.layout.measures());
  }

  /** Returns the same panes of only those readings that also satisfy a condition. */
  public Panes and(Expr condition) {
    return new Panes(Expr.and(List.of(where, condition)), layout, paneMillis, graceMillis);
  }

  Grid grid() {
    return new Grid(paneMillis, paneMillis, graceMillis);
  }

  /** Returns the query that stands for these on the wire. */
  Query query(String stream) {
    return new Windowing(
            paneMillis, paneMillis, graceMillis, layout.keys(), layout.measures(), Expr.TRUE)
        .query(stream, where);
  }

  /** Returns a time before which the filter passes no reading, if it plainly names one. */
  OptionalLong earliestNanos() {
    return conjuncts(where).stream()
        .mapToLong(
            part ->
                part instanceof Expr.Compare compare
                        && (compare.op() == Comparison.GE || compare.op() == Comparison.GT)
                        && compare.left().equals(Path.TIME)
                        && compare.right() instanceof Expr.Literal literal
                        && literal.value() instanceof Instant time
                    ? Values.epochNanos(time)
                    : Long.MIN_VALUE)
        .filter(nanos -> nanos != Long.MIN_VALUE)
        .max();
  }

  /** Says what crosses a link, in words. */
  public String describe() {
    return layout.measures().stream().map(Expr::sql).collect(joining(", "))
        + " in panes of "
        + Durations.sql(Grid.nanos(paneMillis)).toLowerCase(Locale.ROOT)
        + (layout.keys().isEmpty() ? "" : " by ")
        + layout.keys().stream().map(Expr::sql).collect(joining(", "));
  }

  private static List<Expr> conjuncts(Expr condition) {
    return condition instanceof Expr.And ? condition.children() : List.of(condition);
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}

package dev.sluice.broker.client;

import dev.sluice.broker.routing.Site;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sites whose readings can satisfy a condition, going by the names that it gives {@code
 * @origin}. No other site need be asked, sent a cover, or waited for.
 *
 * @param names null for any site
 */
record Whereabouts(@Nullable Set<String> names) {
  static final Whereabouts ANYWHERE = new Whereabouts(null);

  /** Returns where at least one of the conditions can hold. */
  static Whereabouts ofAny(List<Expr> conditions) {
    Set<String> all = new HashSet<>();
    for (Expr condition : conditions) {
      Set<String> some = of(condition).names;
      if (some == null) {
        return ANYWHERE;
      }
      all.addAll(some);
    }
    return new Whereabouts(all);
  }

  /** Returns those of some things whose sites are included: with no copy, if any site is. */
  <T> Collection<T> among(Collection<T> all, Function<T, Site> siteOf) {
    return names == null
        ? all
        : all.stream().filter(each -> includes(siteOf.apply(each).name())).toList();
  }

  boolean includes(String site) {
    return names == null || names.contains(site);
  }

  private static Whereabouts of(Expr condition) {
    if (condition instanceof Expr.Or or) {
      return ofAny(or.operands());
    } else if (condition instanceof Expr.And and) {
      return and.operands().stream().map(Whereabouts::of).reduce(ANYWHERE, Whereabouts::within);
    } else if (condition instanceof Expr.In in && in.operand().equals(Path.ORIGIN)) {
      return named(in.members().items());
    } else if (condition instanceof Expr.Compare test
        && test.op() == Comparison.EQ
        && test.left().equals(Path.ORIGIN)) {
      return named(List.of(test.right()));
    }
    return ANYWHERE;
  }

  private static Whereabouts named(List<Expr> values) {
    Set<String> names = new HashSet<>();
    for (Expr value : values) {
      if (!(value instanceof Expr.Literal literal && literal.value() instanceof String name)) {
        return ANYWHERE;
      }
      names.add(name);
    }
    return new Whereabouts(names);
  }

  private Whereabouts within(Whereabouts other) {
    if (names == null) {
      return other;
    }
    Set<String> both = new HashSet<>(names);
    both.removeIf(name -> !other.includes(name));
    return new Whereabouts(both);
  }
}

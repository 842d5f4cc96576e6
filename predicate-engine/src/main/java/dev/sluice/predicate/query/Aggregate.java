package dev.sluice.predicate.query;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One value for all the readings of a window's group. No single reading has it, so it is evaluated
 * only through {@link Windowing#overGroups}.
 *
 * @param argument what is aggregated; {@code count(*)} counts the constant TRUE
 */
public record Aggregate(Fold fold, Expr argument) implements Expr {
  /** {@code count(*)}. */
  public static final Aggregate COUNT_ALL = new Aggregate(Fold.COUNT, Expr.TRUE);

  /** How values are combined. */
  public enum Fold {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    /** The standard deviation of a sample. */
    STDDEV,
    FIRST,
    LAST;

    /** Returns the name that a query calls it by. */
    String sql() {
      return name().toLowerCase(Locale.ROOT);
    }

    static @Nullable Fold named(String name) {
      for (Fold fold : values()) {
        if (fold.sql().equals(name)) {
          return fold;
        }
      }
      return null;
    }

    /** Returns whether its result is one of the values that it was given. */
    boolean picks() {
      return this == MIN || this == MAX || this == FIRST || this == LAST;
    }
  }

  @Override
  public List<Expr> children() {
    return List.of(argument);
  }
}

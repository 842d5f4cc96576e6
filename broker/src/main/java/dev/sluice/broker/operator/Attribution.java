package dev.sluice.broker.operator;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Provenance;
import java.util.List;
import java.util.Optional;

/**
 * What follows from a site's name alone. Windows, joins and DEDUP leave filters and groups to the
 * origin, so without this an edge could pass its own readings off as those of another {@code
 * @origin}. Belongs to one thread.
 */
public final class Attribution {
  private final Evaluator nameOnly;

  /** Makes one for the readings of one origin. */
  public Attribution(Provenance provenance) {
    this.nameOnly = new Evaluator(Batch.of(1, List.of(), List.of()).withProvenance(provenance));
  }

  /** Returns false if the site's name rules out that any of its readings satisfies a condition. */
  public boolean mayHold(Expr condition) {
    if (condition instanceof Expr.And) {
      return condition.children().stream().allMatch(this::mayHold);
    } else if (condition instanceof Expr.Or) {
      return condition.children().stream().anyMatch(this::mayHold);
    }
    return !isDecided(condition) || nameOnly.test(condition, 0);
  }

  /** Returns an expression's value for so many readings, if the site's name decides it. */
  public Optional<Column> valueOf(Expr expr, int readings) {
    return isDecided(expr)
        ? Optional.of(nameOnly.evaluate(expr, new int[] {0}, 1).gather(new int[readings], readings))
        : Optional.empty();
  }

  private static boolean isDecided(Expr expr) {
    return expr instanceof Path path
        ? path.meta() == Meta.ORIGIN
        : expr.children().stream().allMatch(Attribution::isDecided);
  }
}

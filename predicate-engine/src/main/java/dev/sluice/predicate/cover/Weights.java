package dev.sluice.predicate.cover;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import org.jspecify.annotations.Nullable;

/** About how many bytes a term takes as SQL, and how to make that fewer. */
final class Weights {
  /** A range takes the bytes of a few single values, so it must replace more than a few. */
  private static final int INTERVALS_PER_RANGE = 8;

  private Weights() {}

  static long of(Term term) {
    long weight = of(term.residual());
    for (int i = 0; i < term.box().size(); i++) {
      weight += of(term.box().path(i), term.box().side(i));
    }
    return weight;
  }

  private static long of(@Nullable Expr residual) {
    return residual == null ? 0 : residual.sql().length();
  }

  private static long of(Path path, Side side) {
    return side.weight((path.isTopLevel() ? path.field() : path.sql()).length());
  }

  /**
   * Returns a lighter term that holds one which has some weight. Its heaviest part gives way: a
   * residual goes, as an outline leaves its envelope; a side loses gaps, or else goes.
   */
  static Term lighten(Term term) {
    Box box = term.box();
    int heaviest = -1;
    long most = of(term.residual());
    for (int i = 0; i < box.size(); i++) {
      long weight = of(box.path(i), box.side(i));
      if (weight > most) {
        heaviest = i;
        most = weight;
      }
    }
    if (heaviest < 0) {
      return new Term(box, null);
    }
    Path path = box.path(heaviest);
    Side coarse = box.side(heaviest).coarsen(INTERVALS_PER_RANGE);
    return new Term(box.with(path, of(path, coarse) < most ? coarse : Side.ALL), term.residual());
  }
}

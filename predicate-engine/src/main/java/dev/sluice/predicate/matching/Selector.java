package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.rtree.PointSearch;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the readings that satisfy a disjunction: by standard evaluation (SE), which tries each term
 * in turn, or by index-based evaluation (IE), which tries only those whose bounds hold a reading.
 * It keeps scratch space, so it is for one thread.
 *
 * <p>Both go a column at a time over lists of rows. Short-circuiting takes a reading off a term's
 * list at its first failing side, and off every list at its first hit.
 */
public final class Selector {
  /** Up to this many terms on the same fields are tried sooner than readings get coordinates. */
  private static final int MAX_UNINDEXED_TERMS = 2;

  private final Access access;
  private final boolean shortCircuit;
  private final PointSearch points = new PointSearch();

  // By row: whether it is still sought, whether it has hit, and how many tests of a term it passed.
  private byte[] sought = {};
  private byte[] hit = {};
  private int[] passes = {};

  // Lists of rows: those still sought, those that a term is tried on, and those in one test.
  private int[] open = {};
  private int[] tried = {};
  private int[] tested = {};
  private int openCount;
  private boolean anyNewHit;

  /** Makes a selector: SE with {@link Access#SCAN}, IE with {@link Access#INDEX}. */
  public Selector(Access access, boolean shortCircuit) {
    this.access = access;
    this.shortCircuit = shortCircuit;
  }

  /** Narrows rising rows, in place, to those that satisfy a predicate; returns how many remain. */
  public int select(Disjunction predicate, Evaluator readings, int[] rows, int count) {
    if (count == 0) {
      return 0;
    } else if (predicate.size() == 1 && shortCircuit) {
      return filter(predicate.disjuncts().iterator().next().term(), readings, rows, count);
    }
    start(rows, count);
    if (access == Access.INDEX) {
      searchIndex(predicate.index(), readings);
    } else {
      for (Disjunct disjunct : predicate.disjuncts()) {
        tryOnOpenRows(disjunct.term(), readings);
      }
    }
    return keep(hit, rows, count);
  }

  /** Narrows rows, in place, to those of one term; returns how many remain. */
  static int filter(Term term, Evaluator readings, int[] rows, int count) {
    Box box = term.box();
    int left = count;
    for (int i = 0; i < box.size() && left > 0; i++) {
      left = box.side(i).filter(readings.column(box.path(i)), rows, left);
    }
    Expr residual = term.residual();
    return residual == null || left == 0 ? left : readings.filter(residual, rows, left);
  }

  private void start(int[] rows, int count) {
    int end = rows[count - 1] + 1;
    if (hit.length < end) {
      int length = Math.max(end, 2 * hit.length);
      sought = new byte[length];
      hit = new byte[length];
      open = new int[length];
      tried = new int[length];
      passes = new int[shortCircuit ? 0 : length];
      tested = new int[shortCircuit ? 0 : length];
    }
    for (int i = 0; i < count; i++) {
      sought[rows[i]] = 1;
      hit[rows[i]] = 0;
    }
    System.arraycopy(rows, 0, open, 0, count);
    openCount = count;
    anyNewHit = false;
  }

  private void searchIndex(Index index, Evaluator readings) {
    Map<Axis, int[]> coordinates = new HashMap<>();
    PointSearch.Visitor<Disjunct> visitor =
        (disjunct, rows, count) -> tryOn(disjunct.term(), readings, rows, count);
    for (Index.Group group : index.groups()) {
      if (group.tree.size() <= MAX_UNINDEXED_TERMS) {
        group.tree.forEach(disjunct -> tryOnOpenRows(disjunct.term(), readings));
      } else if (dropHits() > 0) {
        int[][] along = new int[group.axes.length][];
        for (int i = 0; i < along.length; i++) {
          along[i] =
              coordinates.computeIfAbsent(
                  group.axes[i],
                  axis -> axis.coordinates(readings.column(axis.path()), open, openCount));
        }
        points.run(group.tree, along, sought, open, openCount, visitor);
      }
    }
  }

  private void tryOnOpenRows(Term term, Evaluator readings) {
    System.arraycopy(open, 0, tried, 0, dropHits());
    tryOn(term, readings, tried, openCount);
  }

  private int dropHits() {
    if (anyNewHit) {
      openCount = keep(sought, open, openCount);
      anyNewHit = false;
    }
    return openCount;
  }

  private void tryOn(Term term, Evaluator readings, int[] rows, int count) {
    int hits =
        shortCircuit
            ? filter(term, readings, rows, count)
            : filterInFull(term, readings, rows, count);
    byte stillSought = (byte) (shortCircuit ? 0 : 1);
    for (int i = 0; i < hits; i++) {
      hit[rows[i]] = 1;
      sought[rows[i]] = stillSought;
    }
    anyNewHit |= shortCircuit && hits > 0;
  }

  /** Does as {@link #filter}, but puts every row to every test. */
  private int filterInFull(Term term, Evaluator readings, int[] rows, int count) {
    Box box = term.box();
    Expr residual = term.residual();
    int tests = box.size() + (residual == null ? 0 : 1);
    for (int test = 0; test < tests; test++) {
      System.arraycopy(rows, 0, tested, 0, count);
      int passed =
          residual != null && test == box.size()
              ? readings.filter(residual, tested, count)
              : box.side(test).filter(readings.column(box.path(test)), tested, count);
      for (int i = 0; i < passed; i++) {
        passes[tested[i]]++;
      }
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += passes[row] == tests ? 1 : 0;
      passes[row] = 0;
    }
    return kept;
  }

  private static int keep(byte[] marks, int[] rows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += marks[row];
    }
    return kept;
  }
}

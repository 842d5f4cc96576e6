package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Domain;
import dev.sluice.predicate.box.Interval;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.index.Axis.Scale;
import dev.sluice.predicate.query.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Breaks a subscription's terms into tiles, which together with their rests say exactly the same.
 *
 * <p>The most selective sides of a term become its tiles' key and dimensions, with one tile for
 * each combination of their intervals. Where those would be too many, a side is bounded by its hull
 * or not at all. Every side that the tiles do not say exactly stays in their rest.
 */
final class Tiler {
  /** The most tiles for one subscription, unless it has more terms than that. */
  static final int MAX_TILES = 1 << 16;

  /** A term may have this many times as many tiles as its longest side has intervals. */
  private static final int MAX_GROWTH = 4;

  /** How well a side tells readings apart, as far as its form shows; the best first. */
  private enum Form {
    POINTS,
    BOUNDED,
    OPEN_ENDED,
    BOOLEAN
  }

  /** A side, as spans that hold all of it. */
  private record Bound(Path path, List<Span> spans, Form form, boolean exact) {}

  private Tiler() {}

  static List<Tile> tiles(List<Term> terms) {
    List<Tile> tiles = new ArrayList<>();
    for (Term term : terms) {
      addTiles(term, Math.max(1, MAX_TILES / terms.size()), tiles);
    }
    return tiles;
  }

  private static void addTiles(Term term, int allowance, List<Tile> tiles) {
    List<Bound> bounds = bounds(term.box(), allowance);
    bounds.sort(
        (a, b) -> a.form != b.form ? a.form.compareTo(b.form) : depth(b.path) - depth(a.path));
    boolean keyed = !bounds.isEmpty() && bounds.get(0).form == Form.POINTS;
    int first = keyed ? 1 : 0;
    while (bounds.size() > first + Lanes.MAX_DIMENSIONS) {
      bounds.remove(bounds.size() - 1);
    }
    if (bounds.size() - first > 1) {
      bounds.subList(first, bounds.size()).sort((a, b) -> a.path.compareTo(b.path));
    }

    Term rest = rest(term, bounds);
    int count = 1;
    for (Bound bound : bounds) {
      count *= bound.spans.size();
    }
    for (int combination = 0; combination < count; combination++) {
      List<Span> spans = new ArrayList<>(bounds.size());
      int digits = combination;
      for (Bound bound : bounds) {
        spans.add(bound.spans.get(digits % bound.spans.size()));
        digits /= bound.spans.size();
      }
      Span key = keyed ? spans.remove(0) : null;
      tiles.add(new Tile(key, spans, rest));
    }
  }

  /**
   * Topics mostly share their first levels, so the whole topic, then a deep level, says the most.
   */
  private static int depth(Path path) {
    if (!path.root().equals(Path.TOPIC)) {
      return 0;
    }
    return !path.isTopLevel() && path.steps().get(0) instanceof Path.Element level
        ? level.position()
        : Integer.MAX_VALUE;
  }

  /** Bounds the sides that can be, the longest first, in no more combinations than allowed. */
  private static List<Bound> bounds(Box box, int allowance) {
    List<Path> paths = new ArrayList<>(box.size());
    int longest = 0;
    for (int i = 0; i < box.size(); i++) {
      paths.add(box.path(i));
      longest = Math.max(longest, box.side(i).size());
    }
    if (longest > 1) {
      paths.sort((a, b) -> box.side(b).size() - box.side(a).size());
    }
    long room = Math.min(allowance, (long) MAX_GROWTH * longest);
    List<Bound> bounds = new ArrayList<>(paths.size());
    for (Path path : paths) {
      Side side = box.side(path);
      Bound bound = side.size() <= room ? whole(path, side) : hull(path, side);
      if (bound != null) {
        bounds.add(bound);
        room /= Math.max(1, bound.spans.size());
      }
    }
    return bounds;
  }

  private static @Nullable Bound whole(Path path, Side side) {
    List<Span> spans = new ArrayList<>(side.size());
    boolean exact = true;
    for (int i = 0; i < side.size(); i++) {
      Span span = Span.of(path, side.interval(i));
      if (span == null) {
        return null;
      }
      exact &= span.exact();
      // An open interval between neighbouring doubles holds no value.
      if (span.low() <= span.high()) {
        spans.add(span);
      }
    }
    return new Bound(path, spans, form(spans), exact);
  }

  private static @Nullable Bound hull(Path path, Side side) {
    Domain domain = side.low().domain();
    Span span = side.isWithin(domain) ? Span.of(path, new Interval(side.low(), side.high())) : null;
    return span == null ? null : new Bound(path, List.of(span), form(List.of(span)), false);
  }

  private static Form form(List<Span> spans) {
    Form form = Form.POINTS;
    for (Span span : spans) {
      if (span.axis().scale() == Scale.BOOLEAN) {
        return Form.BOOLEAN;
      } else if (Double.isInfinite(span.high() - span.low())) {
        return Form.OPEN_ENDED;
      } else if (!span.isPoint()) {
        form = Form.BOUNDED;
      }
    }
    return form;
  }

  private static @Nullable Term rest(Term term, List<Bound> bounds) {
    int exact = 0;
    for (Bound bound : bounds) {
      exact += bound.exact ? 1 : 0;
    }
    Box box = term.box();
    if (exact == box.size()) {
      return term.residual() == null ? null : new Term(Box.ALL, term.residual());
    }
    for (Bound bound : bounds) {
      box = bound.exact ? box.with(bound.path, Side.ALL) : box;
    }
    return new Term(box, term.residual());
  }
}

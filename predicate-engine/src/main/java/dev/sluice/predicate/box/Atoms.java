package dev.sluice.predicate.box;

import dev.sluice.predicate.geo.Bounds;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The terms of the conditions that have no AND, OR or NOT on top. */
final class Atoms {
  private static final char LAST_BEFORE_SURROGATES = Character.MIN_SURROGATE - 1;

  private Atoms() {}

  /** Returns the one term, or none, of the readings for which a condition has a truth value. */
  static List<Term> where(Expr atom, boolean truth) {
    if (atom instanceof Expr.Literal literal) {
      return Boolean.valueOf(truth).equals(literal.value()) ? List.of(Term.ALL) : List.of();
    } else if (atom instanceof Expr.Compare compare
        && compare.left() instanceof Path path
        && isConstant(compare.right())) {
      Comparison op = truth ? compare.op() : compare.op().negated();
      return term(path, forConstant(compare.right(), value -> Side.where(op, value)), null);
    } else if (atom instanceof Expr.IsNull test && test.operand() instanceof Path path) {
      Side absent = Side.of(Domain.ABSENT);
      return term(path, truth ? absent : Side.ALL.minus(absent), null);
    } else if (atom instanceof Expr.In in && in.operand() instanceof Path path) {
      List<Expr> members = in.members().items();
      if (in.members().computed().isEmpty()) {
        return term(path, truth ? among(members) : notAmong(members), null);
      }
    } else if (atom instanceof Expr.Like like && like.operand() instanceof Path path) {
      return like(like, path, truth);
    } else if (atom instanceof Expr.Geofence fence && truth) {
      return geofence(fence);
    }
    return List.of(new Term(Box.ALL, asked(atom, truth)));
  }

  private static Expr asked(Expr atom, boolean truth) {
    return truth ? atom : new Expr.Not(atom);
  }

  private static List<Term> term(Path path, Side side, @Nullable Expr residual) {
    return side.isEmpty() ? List.of() : List.of(new Term(Box.of(path, side), residual));
  }

  private static boolean isConstant(Expr expr) {
    return expr instanceof Expr.Literal || expr instanceof Expr.TimeText;
  }

  /** Unites the sides of the values that a constant stands for: none, one, or a text and a time. */
  private static Side forConstant(Expr constant, Function<Object, Side> side) {
    if (constant instanceof Expr.TimeText time) {
      return side.apply(time.text()).union(side.apply(Values.instant(time.epochNanos())));
    }
    Object value = ((Expr.Literal) constant).value();
    return value == null ? Side.EMPTY : side.apply(value);
  }

  private static Side among(List<Expr> members) {
    List<Side> sides = new ArrayList<>(members.size());
    for (Expr member : members) {
      sides.add(forConstant(member, value -> Side.where(Comparison.EQ, value)));
    }
    return Side.unionOf(sides);
  }

  /** A value must differ from every member, so it must be of a kind with every member. */
  private static Side notAmong(List<Expr> members) {
    Side comparable = Side.ALL;
    for (Expr member : members) {
      comparable = comparable.intersect(forConstant(member, Side::comparableWith));
    }
    return comparable.minus(among(members));
  }

  private static List<Term> like(Expr.Like like, Path path, boolean truth) {
    String prefix = like.pattern().prefix();
    // The strings with a prefix end at its successor, which must itself be well-formed text.
    int length = prefix.length();
    while (length > 0 && prefix.charAt(length - 1) >= LAST_BEFORE_SURROGATES) {
      length--;
    }
    Side side = Side.where(like.pattern().isExact() ? Comparison.EQ : Comparison.GE, prefix);
    if (length > 0) {
      String successor = prefix.substring(0, length - 1) + (char) (prefix.charAt(length - 1) + 1);
      side = side.intersect(Side.where(Comparison.LT, successor));
    }
    Side text = Side.of(Domain.TEXT);
    if (like.pattern().isExact() || (like.pattern().isPrefix() && length == prefix.length())) {
      return term(path, truth ? side : text.minus(side), null);
    }
    return term(path, truth ? side : text, asked(like, truth));
  }

  /** One term, however many envelopes, so that an outline is never sent or tested twice. */
  private static List<Term> geofence(Expr.Geofence fence) {
    List<Side> lons = new ArrayList<>();
    List<Side> lats = new ArrayList<>();
    for (Bounds envelope : fence.envelopes()) {
      lons.add(closed(envelope.west(), envelope.east()));
      lats.add(closed(envelope.south(), envelope.north()));
    }
    Box box = narrow(narrow(Box.ALL, fence.lon(), lons), fence.lat(), lats);
    return box == null ? List.of() : List.of(new Term(box, fence));
  }

  private static @Nullable Box narrow(@Nullable Box box, Expr coordinate, List<Side> ranges) {
    if (box == null || !(coordinate instanceof Path path)) {
      return box;
    }
    Side side = box.side(path).intersect(Side.unionOf(ranges));
    return side.isEmpty() ? null : box.with(path, side);
  }

  private static Side closed(double low, double high) {
    return Side.where(Comparison.GE, low).intersect(Side.where(Comparison.LE, high));
  }
}

package dev.sluice.broker.sharing;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Domain;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the topic filter again in a term, where {@link Source#condition} made a side of each level.
 */
final class TopicTerms {

  /** A filter, and the conditions that must hold besides. */
  record Split(TopicFilter filter, List<Expr> rest) {}

  private TopicTerms() {}

  /** Returns a term as a filter and a rest, unless it lies within no filter. */
  static Optional<Split> split(Term term) {
    Box box = term.box();
    if (box.side(Source.level(0)).equals(Side.ALL)) {
      return Optional.empty();
    }
    String text = candidate(box);
    if (TopicFilter.fault(text).isPresent()) {
      return Optional.empty();
    }
    TopicFilter filter = TopicFilter.of(text.equals("+/#") ? TopicFilter.ANY_LEVELS : text);
    Term spoken = Terms.of(Source.of(filter).condition()).get(0);
    // An exact filter tests the whole topic too, which its levels imply.
    if (!new Term(spoken.box().with(Path.TOPIC, Side.ALL), spoken.residual()).contains(term)) {
      return Optional.empty();
    }
    List<Expr> rest = new ArrayList<>();
    for (Path path : box.paths()) {
      if (!box.side(path).containsAll(spoken.box().side(path))) {
        rest.add(box.side(path).condition(path));
      }
    }
    if (term.residual() != null) {
      rest.add(term.residual());
    }
    return Optional.of(new Split(filter, rest));
  }

  private static boolean isPresent(Side side) {
    return side.intervals().stream().noneMatch(interval -> interval.domain() == Domain.ABSENT);
  }

  private static String candidate(Box box) {
    List<String> levels = new ArrayList<>();
    Side side = box.side(Source.level(0));
    while (isPresent(side)) {
      List<Object> values = side.size() == 1 ? side.values() : null;
      levels.add(
          values != null && values.size() == 1 && values.get(0) instanceof String name
              ? name
              : TopicFilter.ONE_LEVEL);
      side = box.side(Source.level(levels.size()));
    }
    if (!side.isWithin(Domain.ABSENT)) {
      levels.add(TopicFilter.ANY_LEVELS);
    }
    return String.join("/", levels);
  }
}

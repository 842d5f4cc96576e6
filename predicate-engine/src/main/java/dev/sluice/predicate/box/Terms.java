package dev.sluice.predicate.box;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a condition into a disjunction of {@link Term}s that is true of exactly the same readings.
 *
 * <p>Under three-valued logic NOT is no complement: {@code NOT (x > 1)} leaves out an absent x. So
 * the walk asks of each part either where it is true or where it is false, and NOT swaps the
 * question. De Morgan's laws hold for that.
 *
 * <p>Multiplying out an AND of ORs is exponential, so each part has an allowance of terms. A part
 * that would exceed it becomes the box around it, with the part itself as residual. Time and size
 * are thus linear in the condition, by a factor that {@link #MAX_PRODUCT} bounds.
 */
public final class Terms {
  /** The most terms that one condition becomes. */
  public static final int MAX_TERMS = 8192;

  /** The most terms that come of multiplying ORs with each other. */
  public static final int MAX_PRODUCT = 256;

  private Terms() {}

  /** Returns at most {@link #MAX_TERMS} terms; none if the condition is plainly never true. */
  public static List<Term> of(Expr where) {
    return List.copyOf(expand(where, MAX_TERMS));
  }

  /** Returns the disjunction of some terms as a condition. */
  public static Expr condition(List<Term> terms) {
    return Expr.or(terms.stream().map(Term::condition).toList());
  }

  /** A condition, and the terms that it becomes. */
  private record Part(Expr condition, List<Term> terms) {
    /** Returns one term for the whole of a part that has some. */
    Term collapse() {
      return terms.size() == 1
          ? terms.get(0)
          : new Term(Box.around(terms.stream().map(Term::box).toList()), condition);
    }
  }

  private static List<Term> expand(Expr condition, int allowance) {
    if (condition instanceof Expr.And and) {
      return all(and.operands(), allowance);
    } else if (condition instanceof Expr.Or or) {
      return any(or.operands(), allowance);
    } else if (!(condition instanceof Expr.Not not)) {
      return Atoms.where(condition, true);
    } else if (not.operand() instanceof Expr.And and) {
      return any(negations(and.operands()), allowance);
    } else if (not.operand() instanceof Expr.Or or) {
      return all(negations(or.operands()), allowance);
    } else if (not.operand() instanceof Expr.Not twice) {
      return expand(twice.operand(), allowance);
    } else {
      return Atoms.where(not.operand(), false);
    }
  }

  private static List<Expr> negations(List<Expr> conditions) {
    return conditions.stream().<Expr>map(Expr.Not::new).toList();
  }

  private static List<Term> all(List<Expr> conditions, int allowance) {
    List<Term> common = new ArrayList<>(conditions.size());
    List<Part> choices = new ArrayList<>();
    double product = 1;
    for (Expr condition : conditions) {
      List<Term> terms = expand(condition, allowance);
      if (terms.isEmpty()) {
        return terms;
      } else if (terms.size() == 1) {
        common.add(terms.get(0));
      } else {
        choices.add(new Part(condition, terms));
        product *= terms.size();
      }
    }
    if (choices.size() > 1 && product > Math.min(allowance, MAX_PRODUCT)) {
      // Multiplying only some would copy the residual of the others into every product.
      Part longest = choices.stream().max(Comparator.comparing(c -> c.terms.size())).orElseThrow();
      choices.remove(longest);
      choices.forEach(choice -> common.add(choice.collapse()));
      choices = List.of(longest);
    }
    List<Term> result = intersection(common);
    for (Part choice : choices) {
      List<Term> next = new ArrayList<>();
      for (Term left : result) {
        choice.terms.forEach(right -> next.addAll(intersection(List.of(left, right))));
      }
      result = next;
    }
    return result;
  }

  /** Returns the one term that some terms have in common, or none. */
  private static List<Term> intersection(List<Term> terms) {
    Term common = terms.isEmpty() ? Term.ALL : intersection(terms, 0, terms.size());
    return common == null ? List.of() : List.of(common);
  }

  // By halves, so that no long side or residual is copied once for each term.
  private static @Nullable Term intersection(List<Term> terms, int from, int to) {
    if (to - from == 1) {
      return terms.get(from);
    }
    Term left = intersection(terms, from, (from + to) / 2);
    Term right = intersection(terms, (from + to) / 2, to);
    Box box = left == null || right == null ? null : left.box().intersect(right.box());
    if (left == null || right == null || box == null) {
      return null;
    }
    Expr first = left.residual();
    Expr second = right.residual();
    if (first == null || second == null) {
      return new Term(box, first == null ? second : first);
    }
    Set<Expr> conjuncts = new LinkedHashSet<>(Term.conjuncts(first));
    conjuncts.addAll(Term.conjuncts(second));
    return Term.of(box, List.copyOf(conjuncts));
  }

  private static List<Term> any(List<Expr> conditions, int allowance) {
    List<Part> parts = new ArrayList<>(conditions.size());
    List<Term> terms = new ArrayList<>(conditions.size());
    for (Expr condition : conditions) {
      int share = (allowance - terms.size()) / (conditions.size() - parts.size());
      Part part = new Part(condition, expand(condition, Math.max(1, share)));
      parts.add(part);
      terms.addAll(part.terms);
    }
    List<Term> folded = fold(terms);
    if (folded.size() <= allowance) {
      return folded;
    }
    List<Term> runs = new ArrayList<>(allowance);
    int length = (parts.size() + allowance - 1) / allowance;
    for (int from = 0; from < parts.size(); from += length) {
      List<Part> run = parts.subList(from, Math.min(parts.size(), from + length));
      List<Term> inRun = fold(run.stream().flatMap(part -> part.terms.stream()).toList());
      if (!inRun.isEmpty()) {
        runs.add(new Part(Expr.or(run.stream().map(Part::condition).toList()), inRun).collapse());
      }
    }
    return runs;
  }

  /** Unites the terms that bound one and the same field and nothing else. */
  private static List<Term> fold(List<Term> terms) {
    Map<Path, List<Side>> byField = new LinkedHashMap<>();
    List<Term> folded = new ArrayList<>();
    for (Term term : terms) {
      if (term.residual() == null && term.box().size() == 1) {
        byField
            .computeIfAbsent(term.box().path(0), path -> new ArrayList<>())
            .add(term.box().side(0));
      } else {
        folded.add(term);
      }
    }
    byField.forEach((path, sides) -> folded.add(new Term(Box.of(path, Side.unionOf(sides)), null)));
    return folded.contains(Term.ALL) ? List.of(Term.ALL) : folded;
  }
}

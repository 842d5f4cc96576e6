package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser.JoinContext;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import dev.sluice.predicate.grammar.SqlParser.SourceContext;
import dev.sluice.predicate.query.BoundedParser.Limits;
import dev.sluice.predicate.query.Expr.And;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.Or;
import dev.sluice.predicate.query.Query.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads a query that has a JOIN. The join is inner, so ON and WHERE mean the same: their conditions
 * are pooled, then sorted into keys, filters of one side, and the rest.
 */
final class JoinReader {
  private final List<Output> outputs;
  private final List<Compare> equalities = new ArrayList<>();
  private final List<Expr> others = new ArrayList<>();
  private final List<Expr> across = new ArrayList<>();

  private JoinReader(List<Output> outputs, Expr on, Expr where) {
    this.outputs = outputs;
    Stream.of(on, where)
        .flatMap(clause -> clause instanceof And and ? and.operands().stream() : Stream.of(clause))
        .forEach(this::sort);
  }

  static Query read(BoundedParser parser, QueryContext query, Clauses clauses, JoinContext join) {
    Source leftSource = SourceReader.read(query.source().start);
    Source rightSource = SourceReader.read(join.source().start);
    String left = alias(leftSource, query.source());
    String right = alias(rightSource, join.source());
    if (left.equalsIgnoreCase(right)) {
      throw new QueryException(
          join.source().stop,
          "both sides are named '"
              + shown(right)
              + "'; give each an alias, as in FROM reads a JOIN reads b");
    } else if (join.duration() == null) {
      throw new QueryException(
          join.ON().getSymbol(),
          "a join needs WITHIN, since streams never end; say how far apart in time a pair may be,"
              + " such as WITHIN 1 HOUR, before ON");
    }
    long withinNanos = Durations.nanos(join.duration());

    Scope scope = Scope.ofJoin(left, leftSource, right, rightSource);
    QueryReader reader = new QueryReader(parser, scope);
    List<Output> outputs = withOneStar(reader.outputs(query.item()));
    Expr on = reader.where(join.expression());
    Expr where = reader.where(clauses);
    JoinReader parts = new JoinReader(outputs, on, where);
    if (parts.equalities.isEmpty()) {
      throw new QueryException(
          join.expression().start,
          "a join needs an equal key, such as ON %s.id = %s.id; add other conditions with AND"
              .formatted(shown(Quoting.name(left)), shown(Quoting.name(right))));
    }
    Join operation =
        new Join(
            parts.side(left, leftSource),
            parts.side(right, rightSource),
            withinNanos,
            on,
            Expr.and(parts.equalities),
            Expr.and(parts.across));
    return new Query(operation.left().source(), outputs, where, operation, scope.notices());
  }

  /** Several stars can only mean all the fields of both sides. */
  private static List<Output> withOneStar(List<Output> outputs) {
    List<Output> stars = outputs.stream().filter(output -> output.expr() == null).toList();
    List<Output> kept = new ArrayList<>(outputs);
    if (stars.size() > 1) {
      kept.removeIf(output -> output.expr() == null);
      kept.add(outputs.indexOf(stars.get(0)), Output.ALL);
    }
    return kept;
  }

  private static String alias(Source source, SourceContext text) {
    if (text.alias() == null && source.topics() != null) {
      throw new QueryException(
          text.start, "in a join, topics need an alias, as in FROM 'tele/+/SENSOR' a");
    }
    return Scope.name(text.stop);
  }

  private void sort(Expr condition) {
    boolean readsBoth = sidesRead(condition) == 2;
    if (readsBoth
        && condition instanceof Compare compare
        && compare.op() == Comparison.EQ
        && sidesRead(compare.left()) == 1
        && sidesRead(compare.right()) == 1) {
      equalities.add(compare);
      return;
    }
    others.add(condition);
    if (readsBoth) {
      across.add(condition);
    }
  }

  private Join.Side side(String alias, Source source) {
    List<Output> keys = new ArrayList<>();
    for (Compare equality : equalities) {
      Expr part = readsOnly(equality.left(), alias) ? equality.left() : equality.right();
      keys.add(new Output("k" + (keys.size() + 1), withoutAlias(part, alias)));
    }
    Expr filter = withoutAlias(implied(Expr.and(others), alias), alias);

    List<Expr> atPairing = new ArrayList<>(across);
    atPairing.addAll(equalities);
    outputs.stream().map(Output::expr).filter(expr -> expr != null).forEach(atPairing::add);
    List<Expr> read = new ArrayList<>(List.of(Path.TIME));
    paths(atPairing).stream().filter(path -> alias.equals(path.alias())).forEach(read::add);
    boolean starred = outputs.contains(Output.ALL) || outputs.contains(Output.allOf(alias));
    return new Join.Side(
        alias,
        new Query(source, keys, filter, null, List.of()),
        FieldSet.of(starred, read),
        starred);
  }

  /** Returns a condition on one side that is true whenever a condition on pairs is. */
  private static Expr implied(Expr condition, String alias) {
    if (readsOnly(condition, alias)) {
      return condition;
    } else if (!(condition instanceof And || condition instanceof Or)) {
      return Expr.TRUE;
    }
    List<Expr> parts = condition.children().stream().map(part -> implied(part, alias)).toList();
    return condition instanceof And ? Expr.and(parts) : Expr.or(parts);
  }

  /** Canonical SQL reads back as it was, so a scope that drops the alias does the rewriting. */
  private static Expr withoutAlias(Expr expr, String alias) {
    BoundedParser parser = new BoundedParser(expr.sql(), Limits.CONDITION);
    return new QueryReader(parser, new Scope(alias::equals)).value(parser.condition().expression());
  }

  private static boolean readsOnly(Expr expr, String alias) {
    return paths(List.of(expr)).stream().allMatch(path -> alias.equals(path.alias()));
  }

  private static long sidesRead(Expr expr) {
    return paths(List.of(expr)).stream().map(Path::alias).distinct().count();
  }

  private static List<Path> paths(List<Expr> exprs) {
    List<Path> paths = new ArrayList<>();
    List<Expr> pending = new ArrayList<>(exprs);
    while (!pending.isEmpty()) {
      Expr expr = pending.remove(pending.size() - 1);
      if (expr instanceof Path path) {
        paths.add(path);
      }
      pending.addAll(expr.children());
    }
    return paths;
  }
}

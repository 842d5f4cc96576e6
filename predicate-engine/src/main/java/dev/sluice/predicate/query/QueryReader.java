package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.ItemContext;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import dev.sluice.predicate.grammar.SqlParser.SourceContext;
import dev.sluice.predicate.query.BoundedParser.Limits;
import dev.sluice.predicate.query.Query.Output;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/** Turns the text of a query into its clauses. */
final class QueryReader {
  private final BoundedParser parser;
  private final Scope scope;
  private final ConditionBuilder builder;

  QueryReader(BoundedParser parser, Scope scope) {
    this.parser = parser;
    this.scope = scope;
    this.builder = new ConditionBuilder(scope);
  }

  static Expr condition(String sql) {
    BoundedParser parser = new BoundedParser(sql, Limits.CONDITION);
    return new QueryReader(parser, Scope.bare()).where(parser.condition().expression());
  }

  static Query query(String sql) {
    BoundedParser parser = new BoundedParser(sql, Limits.QUERY);
    return query(parser, parser.query());
  }

  static Query query(BoundedParser parser, QueryContext query) {
    Clauses clauses = Clauses.of(query);

    if (clauses.join() != null) {
      return JoinReader.read(parser, query, clauses, clauses.join());
    }

    Source source = SourceReader.read(query.source().start);
    QueryReader reader = over(parser, source, query);
    if (clauses.window() != null) {
      return new WindowReader(reader, reader.scope).read(source, query, clauses, clauses.window());
    }

    List<Output> outputs = reader.outputs(query.item());
    Expr where = reader.where(clauses);
    Dedup dedup = clauses.dedup() == null ? null : DedupReader.read(clauses.dedup(), reader);
    return new Query(source, outputs, where, dedup, reader.scope.notices());
  }

  /** Returns a reader for the clauses of a query that has one source. */
  static QueryReader over(BoundedParser parser, Source source, QueryContext query) {
    return new QueryReader(parser, scope(source, query.source()));
  }

  /**
   * A stream's name is exact, so FROM energy leaves the field ENERGY alone. A filter is no name.
   */
  private static Scope scope(Source source, SourceContext text) {
    return Scope.of(
        source,
        text.alias() == null
            ? name -> source.topics() == null && name.equals(source.stream())
            : Scope.name(text.alias().stop)::equalsIgnoreCase);
  }

  Expr where(Clauses clauses) {
    return clauses.where() == null ? Expr.TRUE : where(clauses.where().expression());
  }

  /** Reads a condition. */
  Expr where(ExpressionContext text) {
    return finished(builder.condition(text), text);
  }

  /** Reads a condition in place of all that it has read so far. */
  Expr whereAfresh(ExpressionContext text) {
    scope.reset();
    return where(text);
  }

  List<String> notices() {
    return scope.notices();
  }

  /** Reads an expression of any type. */
  Expr value(ExpressionContext text) {
    return finished(builder.expression(text), text);
  }

  private Expr finished(Expr expr, ExpressionContext text) {
    scope.requireWildcardsBound();
    return parser.requireShallow(expr, text);
  }

  List<Output> outputs(List<ItemContext> items) {
    Token first = items.get(0).start;
    // Either would pass for a field, with the real first field as its alias.
    if (first.getText().equalsIgnoreCase("DISTINCT") || first.getText().equalsIgnoreCase("ALL")) {
      if (items.get(0).alias() != null && items.get(0).alias().AS() == null) {
        throw new QueryException(first, "there is no SELECT " + first.getText() + "; leave it out");
      }
    }
    List<Output> outputs = new ArrayList<>(items.size());
    Set<String> names = new HashSet<>();
    for (ItemContext item : items) {
      Output output = output(item);
      if (!names.add(output.name())) {
        throw new QueryException(
            item.start,
            "two outputs are named '" + shown(output.name()) + "'; rename one with AS, or drop it");
      }
      outputs.add(output);
    }
    return outputs;
  }

  private Output output(ItemContext item) {
    ExpressionContext text = item.expression();
    if (text == null) {
      if (item.qualifier != null && !scope.isStream(item.start)) {
        String name = shown(item.start.getText());
        throw new QueryException(
            item.start, name + " is not the stream; to select all of a field, drop the .*");
      }
      String side = item.qualifier == null ? null : scope.side(item.start);
      return side == null ? Output.ALL : Output.allOf(side);
    }
    Expr expr = value(text);
    if (item.alias() != null) {
      return new Output(Scope.name(item.alias().stop), expr);
    } else if (expr instanceof Path path) {
      return new Output(Output.nameOf(path), expr);
    } else if (expr instanceof WindowEdge edge) {
      return new Output(edge.field(), expr);
    }
    Interval typed = Interval.of(text.start.getStartIndex(), text.stop.getStopIndex());
    return new Output(text.start.getInputStream().getText(typed), expr);
  }
}

package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;
import static dev.sluice.predicate.query.Windowing.MAX_TERMS;

import dev.sluice.predicate.grammar.SqlParser.DurationContext;
import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.GroupByContext;
import dev.sluice.predicate.grammar.SqlParser.HavingContext;
import dev.sluice.predicate.grammar.SqlParser.ItemContext;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import dev.sluice.predicate.grammar.SqlParser.WindowContext;
import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Query.Output;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads a query that has a WINDOW. */
final class WindowReader {
  /** Each partial result is added to every window that holds it. */
  private static final int MAX_OVERLAP = 10_000;

  /** Of outputs that HAVING names, so that a short query cannot swell. */
  private static final int MAX_EXPANDED_CHARS = 100_000;

  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final Set<String> ROW_MARKS =
      Set.of("@window_start", "@window_end", "@revision", "@missing", "@retracted", "@expired");

  private final QueryReader reader;
  private final Scope scope;
  private final List<Output> outputs = new ArrayList<>();
  private final List<Expr> keys = new ArrayList<>();
  private final Set<Aggregate> aggregates = new LinkedHashSet<>();
  private long expandedChars;

  WindowReader(QueryReader reader, Scope scope) {
    this.reader = reader;
    this.scope = scope;
  }

  Query read(Source source, QueryContext query, Clauses clauses, WindowContext window) {
    scope.setLevel(Level.GROUPS);
    outputs.addAll(reader.outputs(query.item()));
    long sizeMillis = size(window);
    long advanceMillis = advance(window, sizeMillis);
    long graceMillis = grace(window);
    scope.setLevel(Level.WHERE);
    Expr where = reader.where(clauses);
    if (clauses.groupBy() != null) {
      readKeys(clauses.groupBy());
    }
    for (int i = 0; i < outputs.size(); i++) {
      outputs.set(i, grouped(outputs.get(i), query.item(i)));
    }
    Expr having = clauses.having() == null ? Expr.TRUE : having(clauses.having());
    Windowing windowing =
        new Windowing(
            sizeMillis, advanceMillis, graceMillis, keys, List.copyOf(aggregates), having);
    return new Query(source, outputs, where, windowing, scope.notices());
  }

  private static long size(WindowContext window) {
    Clauses.requireWord(window.sizeWord, "SIZE");
    long millis = millis(window.size);
    if (millis == 0) {
      throw new QueryException(
          window.size.start,
          "a window of size zero holds nothing; write one such as SIZE 1 MINUTE");
    }
    return millis;
  }

  private static long advance(WindowContext window, long sizeMillis) {
    String kind = window.kind.getText().toUpperCase(Locale.ROOT);
    if (!kind.equals("TUMBLING") && !kind.equals("HOPPING")) {
      throw new QueryException(
          window.kind, "there is no " + shown(kind) + " window; write TUMBLING or HOPPING");
    } else if (window.advance == null && kind.equals("TUMBLING")) {
      return sizeMillis;
    } else if (window.advance == null) {
      throw new QueryException(
          window.kind, "HOPPING needs a step, as in (SIZE 1 HOUR, ADVANCE BY 5 MINUTES)");
    }
    Clauses.requireWord(window.advanceWord, "ADVANCE");
    long millis = millis(window.advance);
    Token at = window.advance.start;
    if (kind.equals("TUMBLING")) {
      throw new QueryException(
          window.advanceWord, "a TUMBLING window advances by its size; for overlap, write HOPPING");
    } else if (millis == 0) {
      throw new QueryException(
          at, "a window that advances by zero never moves; write a step such as 5 MINUTES");
    } else if (millis > sizeMillis) {
      throw new QueryException(
          at,
          "a hop longer than its window would skip readings; make ADVANCE BY at most the SIZE, or"
              + " swap the two");
    } else if ((sizeMillis - 1) / millis >= MAX_OVERLAP) {
      throw new QueryException(
          at, "a reading would fall in over " + MAX_OVERLAP + " windows; ADVANCE BY more");
    }
    return millis;
  }

  private static long grace(WindowContext window) {
    if (window.grace == null) {
      return Windowing.DEFAULT_GRACE_MILLIS;
    } else if (window.graceWord.getText().equalsIgnoreCase("ADVANCE")) {
      throw new QueryException(window.graceWord, "write ADVANCE BY");
    }
    Clauses.requireWord(window.graceWord, "GRACE");
    return millis(window.grace);
  }

  private static long millis(DurationContext text) {
    long nanos = Durations.nanos(text);
    if (nanos % NANOS_PER_MILLI != 0) {
      throw new QueryException(text.start, "windows are measured in whole milliseconds");
    }
    return nanos / NANOS_PER_MILLI;
  }

  private void readKeys(GroupByContext text) {
    if (text.expression().size() > MAX_TERMS) {
      throw new QueryException(text.start, "GROUP BY takes at most " + MAX_TERMS + " keys");
    }
    scope.setLevel(Level.KEY);
    List<Expr> written = text.expression().stream().map(reader::value).toList();
    for (int i = 0; i < written.size(); i++) {
      Expr key = written.get(i);
      Expr named = key instanceof Path path ? aliased(path) : null;
      // The stream may have a field of the alias's name, which standard SQL would prefer.
      boolean isAlias =
          named != null
              && !isOfGroups(named)
              && !written.contains(named)
              && !isSelectedAsField(key);
      keys.add(key(isAlias && named != null ? named : key, text.expression(i)));
    }
  }

  private Expr key(Expr written, ExpressionContext text) {
    Expr key = written;
    if (key instanceof Literal literal && literal.value() instanceof Long ordinal) {
      key =
          ordinal >= 1 && ordinal <= outputs.size()
              ? outputs.get((int) (ordinal - 1)).expr()
              : null;
      if (key == null || isOfGroups(key)) {
        throw new QueryException(
            text.start, "output " + ordinal + " is not one that readings can be grouped by");
      }
    }
    if (Constants.isConstant(key)) {
      throw new QueryException(
          text.start, "a constant tells no readings apart; name a field, in double quotes if any");
    }
    return key;
  }

  private boolean isSelectedAsField(Expr path) {
    return outputs.stream().anyMatch(each -> each.expr() != null && uses(each.expr(), path));
  }

  private static boolean uses(Expr expr, Expr part) {
    return expr.equals(part)
        || (!(expr instanceof Aggregate)
            && expr.children().stream().anyMatch(child -> uses(child, part)));
  }

  private static boolean isOfGroups(Expr expr) {
    return expr instanceof Aggregate
        || expr instanceof WindowEdge
        || expr.children().stream().anyMatch(WindowReader::isOfGroups);
  }

  /** Returns the output that a bare name is the name of, if any. */
  private @Nullable Expr aliased(Path path) {
    Expr found = null;
    for (Output output : outputs) {
      if (path.meta() == null
          && path.isTopLevel()
          && output.name().equalsIgnoreCase(path.field())) {
        found = found == null || output.name().equals(path.field()) ? output.expr() : found;
      }
    }
    return found;
  }

  private Output grouped(Output output, ItemContext item) {
    Expr expr = output.expr();
    if (expr == null) {
      throw new QueryException(
          item.start,
          "a window's row stands for many readings; list its keys and aggregates, not *");
    } else if (ROW_MARKS.contains(output.name())
        && !(expr instanceof WindowEdge edge && edge.field().equals(output.name()))) {
      throw new QueryException(
          item.start, "a window's rows have their own " + output.name() + "; choose another name");
    }
    return new Output(output.name(), grouped(expr, item.start));
  }

  /** Checks that an expression has one value for a group, and spells its fields as the keys do. */
  private Expr grouped(Expr expr, Token at) {
    return Rewriter.replace(
        expr,
        part -> {
          if (part instanceof Aggregate aggregate) {
            if (aggregates.add(aggregate) && aggregates.size() > MAX_TERMS) {
              throw new QueryException(at, "a query takes at most " + MAX_TERMS + " aggregates");
            }
            return part;
          }
          if (!(part instanceof Path path)) {
            return keys.contains(part) ? part : null;
          }
          Expr key = keyFor(path);
          if (key == null) {
            throw new QueryException(at, ungrouped(path));
          }
          return key;
        });
  }

  private static String ungrouped(Path path) {
    String name = shown(path.sql());
    return path.equals(Path.TIME)
        ? "a group has many values of @time; use @window_start, or an aggregate such as max(@time)"
        : "%s is not grouped; add it to GROUP BY, or use an aggregate such as last(%s)"
            .formatted(name, name);
  }

  /** Returns the key spelled as a path is, else the only one that differs just in case. */
  private @Nullable Expr keyFor(Path path) {
    if (keys.contains(path)) {
      return path;
    }
    List<Expr> alike =
        keys.stream()
            .filter(key -> key instanceof Path && key.sql().equalsIgnoreCase(path.sql()))
            .distinct()
            .toList();
    return alike.size() == 1 ? alike.get(0) : null;
  }

  private Expr having(HavingContext text) {
    scope.setLevel(new Level(null, path -> expanded(path, text.start)));
    Expr having = grouped(reader.where(text.expression()), text.expression().start);
    if (asksForEmptyGroups(having)) {
      throw new QueryException(
          text.expression().start,
          "an empty group has no row, so count(*) is never 0; to find silent sensors, watch for the"
              + " keys that a window lacks");
    }
    return having;
  }

  /** Returns the output that a name in HAVING stands for, unless the keys read such a field. */
  private @Nullable Expr expanded(Path path, Token at) {
    Expr output = aliased(path);
    if (output == null || keyFor(path) != null || keys.stream().anyMatch(key -> uses(key, path))) {
      return null;
    }
    expandedChars += output.sql().length();
    if (expandedChars > MAX_EXPANDED_CHARS) {
      throw new QueryException(at, "HAVING repeats outputs that are too long; shorten them");
    }
    return output;
  }

  private static boolean asksForEmptyGroups(Expr condition) {
    if (condition instanceof Expr.And || condition instanceof Expr.Or) {
      return condition.children().stream().anyMatch(WindowReader::asksForEmptyGroups);
    }
    return condition instanceof Compare compare
        && compare.left().equals(Aggregate.COUNT_ALL)
        && Constants.value(compare.right()) instanceof Number bound
        && switch (compare.op()) {
          case EQ, LE -> bound.doubleValue() < 1;
          case LT -> bound.doubleValue() <= 1;
          default -> false;
        };
  }
}

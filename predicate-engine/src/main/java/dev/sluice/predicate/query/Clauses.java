package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.AliasContext;
import dev.sluice.predicate.grammar.SqlParser.ClauseContext;
import dev.sluice.predicate.grammar.SqlParser.DedupContext;
import dev.sluice.predicate.grammar.SqlParser.GroupByContext;
import dev.sluice.predicate.grammar.SqlParser.HavingContext;
import dev.sluice.predicate.grammar.SqlParser.JoinContext;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import dev.sluice.predicate.grammar.SqlParser.WhereContext;
import dev.sluice.predicate.grammar.SqlParser.WindowContext;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * The clauses after a query's source, unread but known to be in order. At most one of JOIN, WINDOW
 * and DEDUP is there, and GROUP BY and HAVING only with WINDOW.
 */
record Clauses(
    @Nullable JoinContext join,
    @Nullable WindowContext window,
    @Nullable WhereContext where,
    @Nullable GroupByContext groupBy,
    @Nullable HavingContext having,
    @Nullable DedupContext dedup) {
  private static final List<String> ORDER =
      List.of("JOIN", "WINDOW", "WHERE", "GROUP BY", "HAVING", "DEDUP");
  private static final Set<String> OPERATIONS = Set.of("JOIN", "WINDOW", "DEDUP");
  private static final Set<String> OTHER_JOINS =
      Set.of("LEFT", "RIGHT", "FULL", "OUTER", "CROSS", "NATURAL", "ASOF");

  static Clauses of(QueryContext query) {
    List<ClauseContext> all = query.clause();
    requireOneOperation(all);
    requireOrder(all);
    Clauses clauses =
        new Clauses(
            find(all, ClauseContext::join),
            find(all, ClauseContext::window),
            find(all, ClauseContext::where),
            find(all, ClauseContext::groupBy),
            find(all, ClauseContext::having),
            find(all, ClauseContext::dedup));
    for (ClauseContext clause : all) {
      if (clauses.window == null && (clause.groupBy() != null || clause.having() != null)) {
        throw new QueryException(
            clause.start,
            name(clause)
                + " needs a WINDOW, since a stream never ends; put one after the stream, such as"
                + " WINDOW TUMBLING (SIZE 1 MINUTE)");
      }
    }
    AliasContext alias = query.source().alias();
    if (clauses.join != null && alias != null) {
      // In FROM a LEFT JOIN b, the word would pass for an alias.
      refuseKindOfJoin(alias.start);
    }
    return clauses;
  }

  /** Refuses a word that other SQL puts before JOIN. */
  static void refuseKindOfJoin(Token token) {
    String word = token.getText().toUpperCase(Locale.ROOT);
    if (word.equals("INNER")) {
      throw new QueryException(token, "every join is inner; write JOIN alone");
    } else if (OTHER_JOINS.contains(word)) {
      throw new QueryException(
          token, "there is no " + word + " JOIN; JOIN gives the pairs that match");
    }
  }

  /** Refuses all but one word, in any case, where the grammar takes any so as not to reserve it. */
  static void requireWord(Token found, String word) {
    if (!found.getText().equalsIgnoreCase(word)) {
      throw new QueryException(
          found, "expected " + word + ", but found '" + shown(found.getText()) + "'");
    }
  }

  private static void requireOneOperation(List<ClauseContext> all) {
    List<ClauseContext> found = all.stream().filter(c -> OPERATIONS.contains(name(c))).toList();
    if (found.size() > 1) {
      String first = name(found.get(0));
      String second = name(found.get(1));
      throw new QueryException(
          found.get(1).start,
          "a query has at most one of WINDOW, JOIN and DEDUP, but this has "
              + (first.equals(second) ? first + " twice" : "both " + first + " and " + second));
    }
  }

  private static void requireOrder(List<ClauseContext> all) {
    for (int i = 1; i < all.size(); i++) {
      String before = name(all.get(i - 1));
      String name = name(all.get(i));
      if (name.equals(before)) {
        throw new QueryException(all.get(i).start, "a query has one " + name);
      } else if (ORDER.indexOf(name) < ORDER.indexOf(before)) {
        throw new QueryException(all.get(i).start, name + " comes before " + before);
      }
    }
  }

  private static String name(ClauseContext clause) {
    int type = clause.start.getType();
    return type == SqlParser.GROUP ? "GROUP BY" : SqlParser.VOCABULARY.getSymbolicName(type);
  }

  private static <T> @Nullable T find(
      List<ClauseContext> all, Function<ClauseContext, @Nullable T> part) {
    return all.stream().map(part).filter(Objects::nonNull).findFirst().orElse(null);
  }
}

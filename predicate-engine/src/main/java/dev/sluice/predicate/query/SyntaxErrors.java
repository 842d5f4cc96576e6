package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.DefaultErrorStrategy;
import org.antlr.v4.runtime.InputMismatchException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Stops the parser at its first fault, and says in plain words what the author likely meant. */
final class SyntaxErrors extends DefaultErrorStrategy {
  /** Words that other SQL puts after the stream or the condition. */
  private static final Map<String, String> CLAUSES =
      Map.ofEntries(
          Map.entry("WITHIN", "WITHIN comes before ON in a JOIN, and after the keys in a DEDUP"),
          Map.entry("ORDER", "there is no ORDER BY; readings come in their origin's order"),
          Map.entry("LIMIT", "there is no LIMIT; bound the time, or stop reading"),
          Map.entry("UNION", "there is no UNION; subscribe to each query"),
          Map.entry("ILIKE", "there is no ILIKE; write lower(name) LIKE 'pattern'"));

  @Override
  public void sync(Parser parser) {
    // Looking ahead for faults would only slow the queries that have none.
  }

  @Override
  public Token recoverInline(Parser parser) {
    throw new InputMismatchException(parser);
  }

  @Override
  public void reportError(Parser parser, RecognitionException fault) {
    TokenStream tokens = parser.getTokenStream();
    Token found = fault.getOffendingToken();
    Token before = tokens.get(Math.max(0, found.getTokenIndex() - 1));
    IntervalSet expected = expected(fault, before);
    if (expected.contains(Token.EOF)) {
      // LIMIT or ORDER may have been taken for the stream's alias.
      for (Token token : List.of(found, before)) {
        Clauses.refuseKindOfJoin(token);
        String reason = CLAUSES.get(token.getText().toUpperCase(Locale.ROOT));
        if (reason != null) {
          throw new QueryException(token, reason);
        }
      }
    }
    String reason = badToken(found);
    if (reason == null) {
      String cure = cure(before, found, expected);
      reason =
          "expected "
              + (isType(fault) ? "a type, such as TEXT or NUMBER" : describe(expected))
              + ", but found "
              + describe(found)
              + (cure == null ? "" : "; " + cure);
    }
    throw new QueryException(found, reason);
  }

  private static boolean isType(RecognitionException fault) {
    return fault.getCtx() instanceof SqlParser.TypeContext type && type.getChildCount() == 0;
  }

  /** Mends the parser's own list, which omits what is optional and offers what is refused later. */
  private static IntervalSet expected(RecognitionException fault, Token before) {
    if (before.getType() == SqlParser.DOT) {
      return IntervalSet.of(SqlParser.WORD);
    } else if (before.getType() == SqlParser.OPEN_SQUARE) {
      return new IntervalSet(SqlParser.STAR, SqlParser.NUMBER);
    } else if (fault.getCtx() instanceof SqlParser.IsContext is && is.what == null) {
      return new IntervalSet(SqlParser.NULL, SqlParser.TRUE, SqlParser.FALSE);
    }
    IntervalSet expected = new IntervalSet(fault.getExpectedTokens());
    if (expected.contains(Token.EOF) && fault.getCtx() instanceof SqlParser.StatementContext) {
      return expected;
    } else if (expected.contains(Token.EOF) && before.getType() != SqlParser.SEMICOLON) {
      boolean afterSource =
          fault.getCtx() instanceof QueryContext query && query.clause().isEmpty();
      expected.addAll(
          afterSource
              ? IntervalSet.of(SqlParser.WHERE)
              : new IntervalSet(SqlParser.AND, SqlParser.OR));
    }
    expected.remove(SqlParser.AS);
    if (fault.getCtx() instanceof SqlParser.CallContext) {
      expected.remove(SqlParser.FROM);
    }
    return expected;
  }

  private static @Nullable String badToken(Token found) {
    String text = found.getText();
    return switch (found.getType()) {
      case SqlParser.OPEN_COMMENT -> "this comment is never closed; end it with */";
      case SqlParser.NUMBER_WORD ->
          describe(found) + " is not a number; a name that starts with a digit needs double quotes";
      case SqlParser.STRAY ->
          switch (text) {
            case "'" -> "this text is never closed; end it with ', and write '' for a ' inside it";
            case "\"" -> "this name is never closed; end it with \"";
            case "&" -> "unexpected '&'; write AND";
            case "|" -> "unexpected '|'; write OR";
            case "!" -> "unexpected '!'; write NOT";
            case "`", "\u2018", "\u2019", "\u201C", "\u201D" ->
                "unexpected " + text + "; write 'text' and \"names\" in straight quotes";
            default ->
                "unexpected " + describe(found) + "; a name that holds it needs double quotes";
          };
      default -> null;
    };
  }

  private static @Nullable String cure(Token before, Token found, IntervalSet expected) {
    int type = found.getType();
    boolean touches = before.getStopIndex() + 1 == found.getStartIndex();
    if (type == SqlParser.SELECT && before.getType() != SqlParser.SELECT) {
      return "a query has one SELECT";
    } else if (before.getType() == SqlParser.DISTINCT && expected.contains(SqlParser.CLOSE)) {
      return "no aggregate takes DISTINCT; GROUP BY the value, for a row for each";
    } else if (type == SqlParser.FROM && before.getType() == SqlParser.COMMA) {
      return "drop the comma before it, or quote it if it is a name";
    } else if (type >= SqlParser.SELECT && type <= SqlParser.DEDUP) {
      return expected.contains(SqlParser.WORD)
          ? "as a name it needs double quotes: \"" + found.getText() + "\""
          : null;
    } else if (before.getType() == SqlParser.OPEN_SQUARE) {
      return "write a[1] for the first element, a[*] for any, or a.\"key\" for a member";
    } else if (type >= SqlParser.EQ && type <= SqlParser.GE && expected.contains(SqlParser.OR)) {
      return "join comparisons with AND or OR";
    } else if (before.getType() == SqlParser.WORD && touches && type == SqlParser.NUMBER) {
      String name = shown(before.getText() + found.getText());
      return "a name with a dot needs double quotes: \"" + name + "\"";
    } else if (touches && expected.contains(SqlParser.WHERE) && type != SqlParser.COMMA) {
      return "a stream's name that holds it needs quotes";
    }
    return null;
  }

  private static String describe(Token token) {
    return switch (token.getType()) {
      case Token.EOF -> "the end of the query";
      case SqlParser.TEXT, SqlParser.QUOTED -> shown(token.getText());
      default -> "'" + shown(token.getText()) + "'";
    };
  }

  private static String describe(IntervalSet expected) {
    if (expected.contains(SqlParser.CASE)) {
      return "a name or a value";
    } else if (expected.contains(SqlParser.WORD)) {
      return expected.contains(SqlParser.TEXT) ? "the name of a stream" : "a name";
    }
    List<String> options = new ArrayList<>();
    for (int type : expected.toArray()) {
      options.add(
          switch (type) {
            case Token.EOF -> "the end of the query";
            case SqlParser.NUMBER -> "a number";
            case SqlParser.TEXT -> "text in single quotes";
            default ->
                type <= SqlParser.DEDUP
                    ? SqlParser.VOCABULARY.getSymbolicName(type)
                    : SqlParser.VOCABULARY.getDisplayName(type);
          });
    }
    if (expected.contains(Token.EOF)) {
      options.add(options.remove(0));
    }
    String last = options.remove(options.size() - 1);
    return options.isEmpty() ? last : String.join(", ", options) + " or " + last;
  }
}

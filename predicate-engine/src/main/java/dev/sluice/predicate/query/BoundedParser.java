package dev.sluice.predicate.query;

import dev.sluice.predicate.grammar.SqlLexer;
import dev.sluice.predicate.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;

/** The generated parser, held to limits that keep any text from exhausting the heap or a stack. */
final class BoundedParser extends SqlParser {
  /**
   * The limits on one text.
   *
   * @param tokens names, values and symbols
   * @param depth brackets within brackets, and also operations on the results of operations
   */
  record Limits(int chars, int tokens, int depth) {
    static final Limits QUERY = new Limits(4_000_000, 250_000, 200);
    static final Limits CONDITION = new Limits(16_000_000, 2_000_000, 250);
  }

  /** The most levels of the tree that one token can make, as in {@code a[*] IS NOT TRUE}. */
  private static final int LEVELS_PER_TOKEN = 4;

  private final Limits limits;
  private int nesting;

  BoundedParser(String sql, Limits limits) {
    super(new CommonTokenStream(lexer(sql, limits)));
    this.limits = limits;
    getInterpreter().setPredictionMode(PredictionMode.SLL);
    setErrorHandler(new SyntaxErrors());
  }

  private static SqlLexer lexer(String sql, Limits limits) {
    if (sql.length() > limits.chars()) {
      throw new QueryException(1, 1, tooLong(limits.chars(), "characters"));
    }
    return new SqlLexer(CharStreams.fromString(sql));
  }

  /** Counts a text's tokens without keeping them, and refuses a text that has too many. */
  static int countTokens(String sql, Limits limits) {
    SqlLexer lexer = lexer(sql, limits);
    int count = 0;
    for (Token token = lexer.nextToken(); token.getType() != EOF; token = lexer.nextToken()) {
      requireWithin(count++, token, limits);
    }
    return count;
  }

  private static void requireWithin(int index, Token token, Limits limits) {
    if (index > limits.tokens()) {
      throw new QueryException(token, tooLong(limits.tokens(), "names, values and symbols"));
    }
  }

  private static String tooLong(int limit, String what) {
    return String.format(Locale.ROOT, "the query has more than %,d %s; split it up", limit, what);
  }

  @Override
  public Token consume() {
    Token token = super.consume();
    requireWithin(token.getTokenIndex(), token, limits);
    return token;
  }

  @Override
  public void enterRule(ParserRuleContext context, int state, int rule) {
    super.enterRule(context, state, rule);
    // An operand is in every cycle of the grammar.
    if (rule == RULE_operand && ++nesting > limits.depth()) {
      throw tooDeep(context.start);
    }
  }

  @Override
  public void exitRule() {
    if (getContext() instanceof OperandContext) {
      nesting--;
    }
    super.exitRule();
  }

  /** Returns the expression built from some text, unless it is too deep to walk recursively. */
  Expr requireShallow(Expr expr, ParserRuleContext text) {
    int tokens = text.stop.getTokenIndex() - text.start.getTokenIndex() + 1;
    List<Expr> level = tokens * LEVELS_PER_TOKEN <= limits.depth() ? List.of() : List.of(expr);
    for (int depth = 1; !level.isEmpty(); depth++) {
      if (depth > limits.depth()) {
        throw tooDeep(text.start);
      }
      List<Expr> next = new ArrayList<>();
      level.forEach(parent -> next.addAll(parent.children()));
      level = next;
    }
    return expr;
  }

  private QueryException tooDeep(Token at) {
    return new QueryException(
        at,
        "the expression nests deeper than "
            + limits.depth()
            + " levels; a run of AND or OR without brackets, or an IN list, counts as one");
  }
}

package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;
import static java.util.Objects.requireNonNull;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.CallContext;
import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Times;
import java.util.Locale;
import java.util.Map;

/** Turns standard SQL's calls that have FROM between their arguments into plain ones. */
final class WordedCalls {
  private static final Map<String, String> TRIMS =
      Map.of("both", "trim", "leading", "ltrim", "trailing", "rtrim");

  private final ConditionBuilder conditions;

  WordedCalls(ConditionBuilder conditions) {
    this.conditions = conditions;
  }

  Expr call(String name, CallContext text) {
    boolean isSubstring = Function.SUBSTRING.equals(Function.named(name));
    if (text.forWord != null && !(isSubstring && text.forWord.getText().equalsIgnoreCase("FOR"))) {
      throw new QueryException(
          text.forWord, "expected ')', but found '" + shown(text.forWord.getText()) + "'");
    } else if (isSubstring) {
      return CallBuilder.call(
          Function.SUBSTRING,
          text.expression().stream().map(conditions::expression).toArray(Expr[]::new));
    }
    return switch (name) {
      case "trim" -> trim(text.expression(0), text.expression(1));
      case "extract" -> extract(text.expression(0), text.expression(1));
      default ->
          throw new QueryException(
              text.FROM().getSymbol(), "expected ')' or ',', but found 'FROM'");
    };
  }

  /** The grammar has taken BOTH for a name, and BOTH 'x' for a typed literal. */
  private Expr trim(ExpressionContext what, ExpressionContext from) {
    String side = TRIMS.get(what.start.getText().toLowerCase(Locale.ROOT));
    Function trim = requireNonNull(Function.named(side == null ? "trim" : side));
    int rest = what.stop.getTokenIndex() - what.start.getTokenIndex();
    Expr characters;
    if (side == null) {
      characters = conditions.expression(what);
    } else if (rest == 0) {
      characters = new Literal(" ");
    } else if (rest == 1 && what.stop.getType() == SqlParser.TEXT) {
      characters = new Literal(Quoting.unquote(what.stop.getText()));
    } else {
      throw new QueryException(what.start, "write TRIM(BOTH 'characters' FROM text)");
    }
    return CallBuilder.call(trim, conditions.expression(from), characters);
  }

  private Expr extract(ExpressionContext part, ExpressionContext from) {
    String name = part.getText().toLowerCase(Locale.ROOT);
    if (!Times.partNames().contains(name)) {
      throw new QueryException(
          part.start,
          "a time has no part %s; it has %s"
              .formatted(shown(part.getText()), String.join(", ", Times.partNames())));
    }
    return CallBuilder.call(Function.DATE_PART, new Literal(name), conditions.expression(from));
  }
}

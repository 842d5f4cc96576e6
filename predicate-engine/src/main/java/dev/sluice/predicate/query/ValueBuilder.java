package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.CallContext;
import dev.sluice.predicate.grammar.SqlParser.ChoiceContext;
import dev.sluice.predicate.grammar.SqlParser.OperandContext;
import dev.sluice.predicate.grammar.SqlParser.PathContext;
import dev.sluice.predicate.grammar.SqlParser.PositionContext;
import dev.sluice.predicate.grammar.SqlParser.TypedContext;
import dev.sluice.predicate.grammar.SqlParser.ValueContext;
import dev.sluice.predicate.query.Expr.Arithmetic;
import dev.sluice.predicate.query.Expr.Call;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Operator;
import dev.sluice.predicate.scalar.Times;
import dev.sluice.predicate.scalar.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Builds literals and runs of operators from the parse tree. */
final class ValueBuilder {
  private final Scope scope;
  private final ConditionBuilder conditions;
  private final CallBuilder calls;
  private final Cell scratch = new Cell();

  ValueBuilder(Scope scope, ConditionBuilder conditions) {
    this.scope = scope;
    this.conditions = conditions;
    this.calls = new CallBuilder(scope, conditions);
  }

  Expr value(ValueContext text) {
    return text.getChildCount() == 1
        ? operand((OperandContext) text.getChild(0))
        : new Run(text).joinedText();
  }

  /** Operands with operators between them: products bind first, then sums, then {@code ||}. */
  private final class Run {
    private final ValueContext text;
    private int next;

    Run(ValueContext text) {
      this.text = text;
    }

    Expr joinedText() {
      List<Expr> parts = new ArrayList<>(List.of(sum()));
      while (nextIs(SqlParser.BARS)) {
        next++;
        parts.add(sum());
      }
      return parts.size() == 1 ? parts.get(0) : Constants.fold(new Call(Function.JOIN_TEXT, parts));
    }

    private Expr sum() {
      Expr sum = product();
      while (nextIs(SqlParser.PLUS) || nextIs(SqlParser.MINUS)) {
        Token op = token(text.getChild(next++));
        sum = arithmetic(op, sum, product());
      }
      return sum;
    }

    private Expr product() {
      Expr product = operand((OperandContext) text.getChild(next++));
      while (nextIs(SqlParser.STAR) || nextIs(SqlParser.SLASH) || nextIs(SqlParser.PERCENT)) {
        Token op = token(text.getChild(next++));
        product = arithmetic(op, product, operand((OperandContext) text.getChild(next++)));
      }
      return product;
    }

    private boolean nextIs(int type) {
      return next < text.getChildCount() && token(text.getChild(next)).getType() == type;
    }
  }

  private static Token token(ParseTree leaf) {
    return ((TerminalNode) leaf).getSymbol();
  }

  private static Expr arithmetic(Token op, Expr left, Expr right) {
    if (Constants.isTime(left) || Constants.isTime(right)) {
      throw new QueryException(
          op, "arithmetic takes numbers; CAST(a time AS NUMBER) gives seconds since 1970");
    } else if (Constants.text(left) != null || Constants.text(right) != null) {
      throw new QueryException(op, "arithmetic takes numbers; join text with ||");
    }
    Operator operator =
        switch (op.getType()) {
          case SqlParser.PLUS -> Operator.ADD;
          case SqlParser.MINUS -> Operator.SUBTRACT;
          case SqlParser.STAR -> Operator.MULTIPLY;
          case SqlParser.SLASH -> Operator.DIVIDE;
          default -> Operator.REMAINDER;
        };
    return Constants.fold(new Arithmetic(operator, left, right));
  }

  private Expr operand(OperandContext text) {
    int signs = 0;
    while (text.getChild(signs) instanceof TerminalNode leaf
        && (token(leaf).getType() == SqlParser.MINUS || token(leaf).getType() == SqlParser.PLUS)) {
      signs++;
    }
    Expr result;
    if (text.literal != null && text.literal.getType() == SqlParser.NUMBER) {
      // The nearest sign is part of the number, or the least integer could not be written.
      result = number(signs == 0 ? "" : text.getChild(--signs).getText(), text.literal);
    } else {
      result = unsigned(text, text.getChild(signs));
    }
    while (signs > 0) {
      Token sign = token(text.getChild(--signs));
      if (sign.getType() == SqlParser.MINUS) {
        result = arithmetic(sign, new Literal(0L), result);
      }
    }
    return result;
  }

  private Expr unsigned(OperandContext text, ParseTree first) {
    if (first instanceof PathContext path) {
      return scope.term(path);
    } else if (first instanceof CallContext call) {
      return calls.call(call);
    } else if (first instanceof PositionContext position) {
      Expr part = value(position.value(0));
      return CallBuilder.call(Function.POSITION, value(position.value(1)), part);
    } else if (first instanceof ChoiceContext choice) {
      return conditions.choice(choice);
    } else if (first instanceof TypedContext typed) {
      return typed(typed);
    }
    return switch (token(first).getType()) {
      case SqlParser.TEXT -> text(text.literal);
      case SqlParser.TRUE -> Expr.TRUE;
      case SqlParser.FALSE -> Expr.FALSE;
      case SqlParser.NULL -> new Literal(null);
      default -> conditions.expression(text.expression());
    };
  }

  private Expr number(String sign, Token digits) {
    Type.readNumber(sign.concat(digits.getText()), scratch);
    if (scratch.isNull()) {
      throw new QueryException(digits, shown(digits.getText()) + " is too large for a number");
    }
    return new Literal(scratch.value());
  }

  private Expr text(Token quoted) {
    String text = Quoting.unquote(quoted.getText());
    return Times.readIso(text, scratch) ? new TimeText(text, scratch.word()) : new Literal(text);
  }

  private Expr typed(TypedContext text) {
    return switch (text.start.getText().toUpperCase(Locale.ROOT)) {
      case "TIMESTAMP", "TIMESTAMPTZ", "DATE" -> Constants.time(text(text.stop), text.stop);
      case "INTERVAL" ->
          throw new QueryException(text.start, "there is no INTERVAL; compare with a fixed time");
      default ->
          throw new QueryException(
              text.stop, "expected an operator, such as =, before " + shown(text.stop.getText()));
    };
  }
}

package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.geo.Circle;
import dev.sluice.predicate.geo.Outline;
import dev.sluice.predicate.geo.OutlineException;
import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.CallContext;
import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.PrecisionContext;
import dev.sluice.predicate.grammar.SqlParser.TypeContext;
import dev.sluice.predicate.query.Expr.Call;
import dev.sluice.predicate.query.Expr.Cast;
import dev.sluice.predicate.query.Expr.Contains;
import dev.sluice.predicate.query.Expr.DWithin;
import dev.sluice.predicate.scalar.Function;
import dev.sluice.predicate.scalar.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.Token;

/** Builds whatever is written as a call: functions, CAST and geofences. */
final class CallBuilder {

  private final Scope scope;
  private final ConditionBuilder conditions;
  private final WordedCalls worded;

  CallBuilder(Scope scope, ConditionBuilder conditions) {
    this.scope = scope;
    this.conditions = conditions;
    this.worded = new WordedCalls(conditions);
  }

  /** Returns a call, or its result if that is constant. */
  static Expr call(Function function, Expr... arguments) {
    return Constants.fold(new Call(function, List.of(arguments)));
  }

  Expr call(CallContext text) {
    String name = text.start.getText().toLowerCase(Locale.ROOT);
    if (name.equals("cast") || name.equals("try_cast")) {
      return cast(text);
    } else if (text.type() != null) {
      throw new QueryException(text.AS().getSymbol(), "only CAST takes AS");
    } else if (text.FROM() != null) {
      return worded.call(name, text);
    } else if (name.equals("st_contains")) {
      return contains(text);
    }
    Aggregate.Fold fold = Aggregate.Fold.named(name);
    if (fold != null) {
      return aggregate(fold, text);
    }
    Function function = Function.named(name);
    if (function == null) {
      throw new QueryException(text.start, unknown(name));
    }
    int mark = scope.mark();
    List<Expr> arguments = arguments(text, function.minArguments(), function.maxArguments());
    return function.equals(Function.DWITHIN)
        ? within(text, arguments, mark)
        : Constants.fold(new Call(function, arguments));
  }

  private Expr aggregate(Aggregate.Fold fold, CallContext text) {
    String name = fold.sql() + "()";
    if (text.expression().size() > 1
        && (fold == Aggregate.Fold.MIN || fold == Aggregate.Fold.MAX)) {
      throw new QueryException(
          text.start, name + " is an aggregate; among values, use least() or greatest()");
    }
    Level outer = scope.level();
    outer.requireGroups(text.start, name);
    if (fold == Aggregate.Fold.COUNT && text.STAR() != null) {
      return Aggregate.COUNT_ALL;
    }
    scope.setLevel(Level.ARGUMENT);
    Expr argument = arguments(text, 1, 1).get(0);
    scope.requireWildcardsBound();
    scope.setLevel(outer);
    if (fold == Aggregate.Fold.COUNT) {
      return Constants.value(argument) == null
          ? new Aggregate(fold, argument)
          : Aggregate.COUNT_ALL;
    } else if (!fold.picks() && Constants.isTime(argument)) {
      throw new QueryException(
          text.start, name + " takes numbers; CAST(a time AS NUMBER) gives seconds since 1970");
    }
    return new Aggregate(fold, argument);
  }

  private static String unknown(String name) {
    // Slips of the finger mostly keep the first letters.
    List<String> alike =
        Function.names().stream()
            .filter(known -> known.regionMatches(0, name, 0, Math.min(2, name.length())))
            .map(known -> known + "()")
            .toList();
    return "there is no function "
        + shown(name)
        + "()"
        + (name.startsWith("st_")
            ? "; try ST_Contains() or ST_DWithin()"
            : alike.isEmpty() ? "" : "; try " + String.join(" or ", alike));
  }

  private List<Expr> arguments(CallContext text, int least, int most) {
    if (text.STAR() != null) {
      throw new QueryException(
          text.STAR().getSymbol(), "expected a name or a value, but found '*'");
    }
    List<ExpressionContext> given = text.expression();
    if (given.size() < least || given.size() > most) {
      String allowed =
          least + (least == most ? "" : most == Integer.MAX_VALUE ? " or more" : " or " + most);
      throw new QueryException(
          text.start,
          text.start.getText()
              + "() takes "
              + allowed
              + (most == 1 ? " argument" : " arguments")
              + ", not "
              + given.size());
    }
    List<Expr> arguments = new ArrayList<>(given.size());
    for (ExpressionContext argument : given) {
      arguments.add(conditions.expression(argument));
    }
    return arguments;
  }

  private Expr cast(CallContext text) {
    TypeContext words = text.type();
    if (words == null) {
      throw new QueryException(text.start, "write CAST(value AS type)");
    }
    String name = words.start.getText() + (words.WORD(1) == null ? "" : " " + words.stop.getText());
    Type type = Type.named(name);
    if (type == null) {
      throw new QueryException(
          words.start,
          "there is no type "
              + shown(name)
              + "; use BOOLEAN, INTEGER, DOUBLE, NUMBER, TEXT or TIMESTAMP");
    }
    Expr cast = Constants.fold(new Cast(conditions.expression(text.expression(0)), type));
    return text.precision() == null ? cast : cutTo(text.precision(), type, cast);
  }

  /** DECIMAL(digits, places) rounds, and VARCHAR(length) cuts. */
  private static Expr cutTo(PrecisionContext precision, Type type, Expr cast) {
    Token last = precision.NUMBER(precision.NUMBER().size() - 1).getSymbol();
    boolean hasPlaces = precision.COMMA() != null;
    if (!last.getText().matches("\\d{1,9}")) {
      throw new QueryException(last, "expected a whole number, not " + shown(last.getText()));
    }
    long count = Long.parseLong(last.getText());
    if (type == Type.NUMBER) {
      return call(Function.ROUND, cast, new Expr.Literal(hasPlaces ? count : 0L));
    } else if (type == Type.TEXT && !hasPlaces) {
      return call(Function.LEFT, cast, new Expr.Literal(count));
    }
    throw new QueryException(
        precision.start, "only DECIMAL(digits, places) and VARCHAR(length) take a size");
  }

  private Expr contains(CallContext text) {
    int mark = scope.mark();
    List<Expr> arguments = arguments(text, 3, 3);
    ExpressionContext first = text.expression(0);
    if (first.start.getType() != SqlParser.TEXT || !first.start.equals(first.stop)) {
      throw new QueryException(
          first.start, "ST_Contains takes WKT or GeoJSON in single quotes, then lon and lat");
    }
    requireNumbers(text, arguments, 1);
    Outline outline = outline(first.start);
    outline.notices().forEach(scope::notice);
    return scope.bindWildcards(mark, new Contains(outline, arguments.get(1), arguments.get(2)));
  }

  private static Outline outline(Token quoted) {
    try {
      return Outline.parse(Quoting.unquote(quoted.getText()));
    } catch (OutlineException e) {
      throw QueryException.inside(
          quoted, e.offset(), "the polygon cannot be read: " + e.getMessage());
    }
  }

  /** Makes a geofence if either position is fixed, and the distance is too. */
  private Expr within(CallContext text, List<Expr> arguments, int mark) {
    requireNumbers(text, arguments, 0);
    for (int centre = 2; centre >= 0; centre -= 2) {
      if (Constants.value(arguments.get(centre)) instanceof Number lon
          && Constants.value(arguments.get(centre + 1)) instanceof Number lat
          && Constants.value(arguments.get(4)) instanceof Number metres) {
        Circle circle;
        try {
          circle = new Circle(lon.doubleValue(), lat.doubleValue(), metres.doubleValue());
        } catch (IllegalArgumentException e) {
          Token at = text.expression(metres.doubleValue() < 0 ? 4 : centre).start;
          throw new QueryException(at, String.valueOf(e.getMessage()));
        }
        return scope.bindWildcards(
            mark, new DWithin(circle, arguments.get(2 - centre), arguments.get(3 - centre)));
      }
    }
    return new Call(Function.DWITHIN, arguments);
  }

  private static void requireNumbers(CallContext text, List<Expr> arguments, int from) {
    for (int i = from; i < arguments.size(); i++) {
      Expr argument = arguments.get(i);
      if (Constants.isConstant(argument) && !(Constants.value(argument) instanceof Number)) {
        throw new QueryException(
            text.expression(i).start, "expected a number or a field, not " + shown(argument.sql()));
      }
    }
  }
}

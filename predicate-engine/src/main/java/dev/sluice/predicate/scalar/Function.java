package dev.sluice.predicate.scalar;

import dev.sluice.predicate.geo.Circle;
import dev.sluice.readings.Kind;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function of the language. The table below is the only place that lists them: one entry gives a
 * function to the parser, the constant folder and the evaluator.
 *
 * <p>Results come from {@link StrictMath}, so that brokers on different machines agree to the bit.
 */
public final class Function {
  private static final Map<String, Function> TABLE = new TreeMap<>();

  // A signature has a letter for each parameter: n a number, i a whole number, t text, ? anything.
  // A capital may be left out, and after * the last may repeat. Any other value gives null.
  static {
    define("abs", "n", Numbers::abs);
    define("sign", "n", (a, out) -> out.setLong((long) Math.signum(a.number(0))));
    define("floor", "n", Numbers.toWhole(Math::floor));
    define("ceil ceiling", "n", Numbers.toWhole(Math::ceil));
    define("trunc", "n", Numbers.toWhole(x -> x < 0 ? Math.ceil(x) : Math.floor(x)));
    define("mod", "nn", (a, out) -> Operator.REMAINDER.apply(a.cell(0), a.cell(1), out));
    define("power pow", "nn", (a, out) -> out.setDouble(StrictMath.pow(a.number(0), a.number(1))));
    define("atan2", "nn", (a, out) -> out.setDouble(StrictMath.atan2(a.number(0), a.number(1))));
    define("pi", "", (a, out) -> out.setDouble(Math.PI));
    defineReal("sqrt", StrictMath::sqrt);
    defineReal("exp", StrictMath::exp);
    defineReal("ln", StrictMath::log);
    defineReal("log10 log", StrictMath::log10);
    defineReal("sin", StrictMath::sin);
    defineReal("cos", StrictMath::cos);
    defineReal("tan", StrictMath::tan);
    defineReal("asin", StrictMath::asin);
    defineReal("acos", StrictMath::acos);
    defineReal("atan", StrictMath::atan);
    defineReal("degrees", StrictMath::toDegrees);
    defineReal("radians", StrictMath::toRadians);

    define(
        "length char_length character_length",
        "t",
        (a, out) -> out.setLong(Texts.length(a.text(0))));
    define("lower", "t", (a, out) -> out.setText(a.text(0).toLowerCase(Locale.ROOT)));
    define("upper", "t", (a, out) -> out.setText(a.text(0).toUpperCase(Locale.ROOT)));
    define("trim", "tT", (a, out) -> Texts.trim(a, true, true, out));
    define("ltrim", "tT", (a, out) -> Texts.trim(a, true, false, out));
    define("rtrim", "tT", (a, out) -> Texts.trim(a, false, true, out));
    define("right", "ti", Texts::right);
    define("replace", "ttt", Texts::replace);
    define("split_part", "tti", Texts::splitPart);
    define("starts_with", "tt", (a, out) -> out.setBoolean(a.text(0).startsWith(a.text(1))));
    define("ends_with", "tt", (a, out) -> out.setBoolean(a.text(0).endsWith(a.text(1))));
    define("contains", "tt", (a, out) -> out.setBoolean(a.text(0).contains(a.text(1))));
    define("concat", "?*", (a, out) -> Texts.concat(a, true, out));

    define("nullif", "??", Function::nullIf);
    define("greatest", "?*", (a, out) -> extreme(a, 1, out));
    define("least", "?*", (a, out) -> extreme(a, -1, out));
  }

  /** The {@code ||} operator. */
  public static final Function JOIN_TEXT =
      new Function("||", "??*", (a, out) -> Texts.concat(a, false, out));

  /** The first argument that is not null. */
  public static final Function COALESCE = define("coalesce ifnull", "?*", Function::coalesce);

  /** What a CAST to DECIMAL(digits, places) ends with. */
  public static final Function ROUND = define("round", "nI", Numbers::round);

  /** What a CAST to VARCHAR(length) ends with. */
  public static final Function LEFT = define("left", "ti", Texts::left);

  /** SUBSTRING(text FROM start FOR length). */
  public static final Function SUBSTRING = define("substr substring", "tiI", Texts::substr);

  /** POSITION(part IN text), with the text first. */
  public static final Function POSITION = define("strpos instr", "tt", Texts::position);

  /** EXTRACT(part FROM time). */
  public static final Function DATE_PART = define("date_part", "t?", Times::part);

  /** IS DISTINCT FROM. */
  public static final Function DISTINCT = define("is_distinct", "??", Function::distinct);

  /** Whether two positions lie within some metres of each other. */
  public static final Function DWITHIN = define("ST_DWithin", "nnnnn", Function::within);

  private final String name;
  private final String parameters;
  private final int minArguments;
  private final int maxArguments;
  private final Body body;

  interface Body {
    void apply(Arguments arguments, Cell out);
  }

  private Function(String name, String signature, Body body) {
    this.name = name;
    this.parameters = signature.replace("*", "").toLowerCase(Locale.ROOT);
    this.minArguments =
        parameters.length() - (int) signature.chars().filter(Character::isUpperCase).count();
    this.maxArguments = signature.endsWith("*") ? Integer.MAX_VALUE : parameters.length();
    this.body = body;
  }

  private static Function define(String names, String signature, Body body) {
    String[] synonyms = names.split(" ", -1);
    Function function = new Function(synonyms[0], signature, body);
    for (String synonym : synonyms) {
      TABLE.put(synonym.toLowerCase(Locale.ROOT), function);
    }
    return function;
  }

  private static void defineReal(String names, DoubleUnaryOperator real) {
    define(names, "n", (a, out) -> out.setDouble(real.applyAsDouble(a.number(0))));
  }

  /** Returns the function that has this name or synonym, in any case, or null. */
  public static @Nullable Function named(String name) {
    return TABLE.get(name.toLowerCase(Locale.ROOT));
  }

  /** Returns every name and synonym, in lower case and sorted. */
  public static Set<String> names() {
    return Collections.unmodifiableSet(TABLE.keySet());
  }

  /** Returns the name that canonical SQL uses. */
  public String name() {
    return name;
  }

  /** Returns the fewest arguments that a call may have. */
  public int minArguments() {
    return minArguments;
  }

  /** Returns the most arguments that a call may have. */
  public int maxArguments() {
    return maxArguments;
  }

  /** Computes the result of a call that has an allowed number of arguments, and may change them. */
  public void apply(Arguments arguments, Cell out) {
    for (int i = 0; i < Math.min(arguments.size(), parameters.length()); i++) {
      if (!fits(parameters.charAt(i), arguments.cell(i))) {
        out.setNull();
        return;
      }
    }
    body.apply(arguments, out);
  }

  private static boolean fits(char parameter, Cell argument) {
    return switch (parameter) {
      case 'n' -> argument.isNumber();
      case 'i' -> argument.isWhole();
      case 't' -> argument.kind() == Kind.TEXT;
      default -> true;
    };
  }

  private static void coalesce(Arguments a, Cell out) {
    out.setNull();
    for (int i = 0; i < a.size() && out.isNull(); i++) {
      out.set(a.cell(i));
    }
  }

  private static boolean areEqual(Cell a, Cell b) {
    return Order.comparable(a, b) && Order.compare(a, b) == 0;
  }

  private static void distinct(Arguments a, Cell out) {
    out.setBoolean(a.cell(0).isNull() ? !a.cell(1).isNull() : !areEqual(a.cell(0), a.cell(1)));
  }

  private static void nullIf(Arguments a, Cell out) {
    if (areEqual(a.cell(0), a.cell(1))) {
      out.setNull();
    } else {
      out.set(a.cell(0));
    }
  }

  private static void extreme(Arguments a, int direction, Cell out) {
    coalesce(a, out);
    for (int i = 0; i < a.size(); i++) {
      Cell next = a.cell(i);
      if (!next.isNull() && !Order.comparable(next, out)) {
        out.setNull();
        return;
      } else if (!next.isNull() && direction * Order.compare(next, out) > 0) {
        out.set(next);
      }
    }
  }

  private static void within(Arguments a, Cell out) {
    if (Circle.isPosition(a.number(0), a.number(1))
        && Circle.isPosition(a.number(2), a.number(3))) {
      out.setBoolean(
          Circle.metresBetween(a.number(0), a.number(1), a.number(2), a.number(3)) <= a.number(4));
    } else {
      out.setNull();
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Function function && name.equals(function.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}

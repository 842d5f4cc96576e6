package dev.sluice.predicate.eval;

import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Random expressions over {@link RandomReadings}. One seed means the same in TIDY and DUCKDB. */
public final class RandomSql {
  /** What is written, and for whom. */
  public enum Dialect {
    /** Well-typed SQL over tidy readings. */
    TIDY,
    /** The same for DuckDB, whose table holds d as d_number and d_text. */
    DUCKDB,
    /** Also nested paths, names in other cases, unlike kinds, extreme numbers and geofences. */
    WILD
  }

  private final Random random;
  private final Dialect dialect;

  public RandomSql(long seed, Dialect dialect) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.dialect = dialect;
  }

  /** Returns a number, a text or a condition. */
  public String expression(int depth) {
    return List.<IntFunction<String>>of(this::number, this::text, this::condition)
        .get(random.nextInt(3))
        .apply(depth);
  }

  /** Returns a condition. */
  public String condition(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return test(Math.max(0, depth - 1));
    }
    String left = condition(depth - 1);
    return switch (random.nextInt(7)) {
      case 0 -> "NOT (" + left + ")";
      case 1 -> "NOT " + left;
      case 2 -> "(" + left + ") IS " + not() + pick("TRUE", "FALSE", "NULL");
      case 3, 4 -> left + pick(" AND ", " or ") + condition(depth - 1);
      default -> "(" + left + pick(" and ", " OR ") + condition(depth - 1) + ")";
    };
  }

  private String test(int depth) {
    if (dialect == Dialect.WILD && random.nextInt(4) == 0) {
      return wildTest();
    }
    return switch (random.nextInt(14)) {
      case 0, 1 -> number(depth) + comparison() + numeral();
      case 2 -> number(depth) + comparison() + number(depth);
      case 3 -> text(depth) + comparison() + text(depth);
      case 4 -> number(depth) + " " + not() + "BETWEEN " + number(0) + " AND " + number(depth);
      case 5 -> text(depth) + " " + not() + "BETWEEN " + word() + " AND " + word();
      case 6 -> number(depth) + in(random.nextBoolean() ? this::numeral : () -> number(0));
      case 7 -> text(depth) + in(() -> text(0));
      case 8 -> text(depth) + " " + not() + "LIKE " + pattern();
      case 9 -> (random.nextBoolean() ? number(depth) : text(depth)) + " IS " + not() + "NULL";
      case 10 -> pick("b", "b = FALSE", "b <> true", "TRUE", "b > FALSE");
      case 11 -> either("d", "d_number") + comparison() + numeral();
      case 12 -> either("d", "d_text") + comparison() + word();
      default ->
          random.nextBoolean()
              ? either("@time", "at_time") + comparison() + time()
              : pick("starts_with(", "ends_with(", "contains(")
                  + text(depth)
                  + ", "
                  + text(0)
                  + ")";
    };
  }

  private String wildTest() {
    String any = pick("n[*]", "n[*].ab", "n.ab[*]", "N[*][*]", "n[*].Ab", "s", "d", "ab");
    return switch (random.nextInt(8)) {
      case 0 -> any + comparison() + "(" + expression(0) + ")";
      case 1 -> any + in(() -> pick(numeral(), word(), time(), "TRUE"));
      case 2 -> any + " IS " + not() + pick("NULL", "TRUE", "FALSE");
      case 3 -> any + " " + not() + "BETWEEN " + numeral() + " AND " + numeral();
      case 4 -> any + comparison() + pick("", "TIMESTAMP ") + time();
      case 5 -> "CAST(" + any + " AS " + pick("TEXT", "BOOLEAN", "NUMBER") + ") = " + text(0);
      case 6 -> "ST_Contains('POLYGON((-3 -3,4 -2,0 5.5,-3 -3))', " + any + ", m)";
      default -> "ST_DWithin(" + any + ", m, " + pick("1, 2, 400000)", "i, 2, 400000) = TRUE");
    };
  }

  private String number(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return random.nextInt(4) == 0 ? numeral() : field("i", "j", "x", "m");
    }
    String inner = number(depth - 1);
    return switch (random.nextInt(13)) {
      case 0, 1 -> inner + pick(" + ", " - ", " * ") + number(depth - 1);
      case 2 -> "(" + inner + pick(" + ", " - ", " * ") + number(depth - 1) + ")";
      case 3 ->
          inner
              + pick(" / ", " % ")
              + either("(", "nullif(")
              + number(depth - 1)
              + either(")", ", 0)");
      case 4 -> "-(" + inner + ")";
      case 5 -> pick("abs(", "sign(", "floor(", "ceil(", "trunc(", "round(") + inner + ")";
      case 6 -> "round(" + inner + ", " + (random.nextInt(3) - 1) + ")";
      case 7 ->
          pick("coalesce(", "nullif(", "greatest(", "least(") + inner + ", " + number(0) + ")";
      case 8 -> "CAST(" + either("(", "trunc(") + inner + ") AS " + pick("BIGINT", "INTEGER") + ")";
      case 9 -> "length(" + text(depth - 1) + ")";
      case 10 -> "strpos(" + text(depth - 1) + ", " + text(0) + ")";
      case 11 -> "CASE WHEN " + condition(depth - 1) + " THEN " + inner + otherwise(number(0));
      default -> "CASE " + text(0) + " WHEN " + word() + " THEN " + inner + otherwise(number(0));
    };
  }

  private String text(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return random.nextInt(3) == 0 ? word() : field("s", "t");
    }
    String inner = text(depth - 1);
    int count = random.nextInt(7) - 3;
    return switch (random.nextInt(10)) {
      case 0 -> inner + " || " + text(depth - 1);
      case 1 -> pick("lower(", "upper(", "trim(", "ltrim(", "rtrim(") + inner + ")";
      case 2 -> pick("trim(", "concat(", "coalesce(", "nullif(") + inner + ", " + text(0) + ")";
      case 3 -> pick("left(", "right(") + inner + ", " + count + ")";
      case 4 -> "substr(" + inner + ", " + Math.abs(count) + pick(")", ", 0)", ", 2)");
      case 5 -> "replace(" + inner + ", " + word() + ", " + text(0) + ")";
      case 6 -> "split_part(" + inner + ", " + pick("'a'", "'b'", "'ab'") + ", " + count + ")";
      case 7 -> "CAST(" + pick("i", "x", "b") + " AS TEXT)";
      case 8 -> "(" + inner + " || " + pick("i", "x") + ")";
      default -> "CASE " + number(0) + " WHEN " + numeral() + " THEN " + inner + otherwise(word());
    };
  }

  private String field(String... tidy) {
    return dialect == Dialect.WILD && random.nextInt(3) == 0
        ? pick(
            "I", "S", "d", "ab", "Ab", "\"aB\"", "n.ab", "n.Ab", "N[1]", "n[2].ab", "\"no such\"")
        : pick(tidy);
  }

  private String numeral() {
    if (dialect == Dialect.WILD && random.nextInt(6) == 0) {
      return RandomReadings.EXTREMES.get(random.nextInt(RandomReadings.EXTREMES.size())).toString();
    }
    // The exponent makes DuckDB read a double, not a decimal.
    return random.nextBoolean()
        ? "" + (random.nextInt(13) - 6)
        : (random.nextInt(41) - 20) / 4.0 + "e0";
  }

  private String word() {
    return "'" + pick(RandomReadings.WORDS.toArray(new String[0])).replace("'", "''") + "'";
  }

  private String time() {
    return "'2026-01-01 00:00:0" + random.nextInt(8) + "'";
  }

  private String pattern() {
    StringBuilder pattern = new StringBuilder("'");
    for (int parts = random.nextInt(4); parts > 0; parts--) {
      pattern.append(pick("a", "b", "c", "%", "%", "_", "_", "!%", "!_", "😀"));
    }
    return pattern + pick("'", "' ESCAPE '!'");
  }

  private String in(Supplier<String> member) {
    return " " + not() + "IN (" + member.get() + ", " + member.get() + ", " + member.get() + ")";
  }

  private String otherwise(String value) {
    return pick(" END", " ELSE " + value + " END");
  }

  private String comparison() {
    return pick(" = ", " <> ", " != ", " < ", " <= ", " > ", " >= ");
  }

  private String not() {
    return pick("", "NOT ");
  }

  private String either(String ours, String duckDb) {
    return dialect == Dialect.DUCKDB ? duckDb : ours;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

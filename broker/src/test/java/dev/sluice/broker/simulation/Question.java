package dev.sluice.broker.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A query, and its answer in plain Java. The oracle shares no code with the engine.
 *
 * @param fields what it selects besides {@code site} and {@code n}; null for {@code *}
 */
record Question(String stream, List<String> fields, Condition where) {
  /** A condition whose test gives true, false, or null for unknown. */
  record Condition(String sql, Function<Map<String, Object>, Boolean> test) {
    static final Condition TRUE = new Condition("TRUE", reading -> true);

    static Condition above(String field, double bound) {
      return number(field + " > " + bound, field, value -> value > bound);
    }

    static Condition number(String sql, String field, Predicate<Double> test) {
      return new Condition(
          sql,
          reading ->
              reading.get(field) instanceof Number n ? (Boolean) test.test(n.doubleValue()) : null);
    }

    Condition not() {
      return new Condition(
          "NOT (" + sql + ")",
          reading -> {
            Boolean truth = test.apply(reading);
            return truth == null ? null : (Boolean) !truth;
          });
    }

    Condition and(Condition other) {
      return new Condition(
          "(" + sql + ") AND (" + other.sql + ")",
          reading -> {
            Boolean a = test.apply(reading);
            Boolean b = other.test.apply(reading);
            if (Boolean.FALSE.equals(a) || Boolean.FALSE.equals(b)) {
              return false;
            }
            return (a == null || b == null) ? null : Boolean.TRUE;
          });
    }

    Condition or(Condition other) {
      return new Condition(
          "(" + sql + ") OR (" + other.sql + ")", not().and(other.not()).not().test);
    }
  }

  static Question all(String stream, Condition where) {
    return new Question(stream, null, where);
  }

  static Question any(SplittableRandom random, String stream) {
    List<String> fields = new ArrayList<>(List.of("a", "b", "tag", "noise"));
    fields.removeIf(field -> random.nextInt(3) > 0);
    Condition where = random.nextInt(12) == 0 ? Condition.TRUE : anyCondition(random, 2);
    return new Question(stream, random.nextInt(5) == 0 ? null : fields, where);
  }

  private static Condition anyCondition(SplittableRandom random, int depth) {
    String field = random.nextBoolean() ? "a" : "b";
    int low = random.nextInt(100);
    int high = low + random.nextInt(20);
    String tag = "t" + random.nextInt(8);
    return switch (random.nextInt(depth == 0 ? 6 : 12)) {
      case 0 -> Condition.above(field, low);
      case 1, 2 ->
          Condition.number(
              "%s BETWEEN %d AND %d".formatted(field, low, high),
              field,
              v -> v >= low && v <= high);
      case 3 -> new Condition("tag = '" + tag + "'", reading -> tag.equals(reading.get("tag")));
      case 4 -> new Condition("a IS NULL", reading -> !reading.containsKey("a"));
      case 5 -> Condition.number("n % 7 = " + low % 7, "n", n -> n % 7 == low % 7);
      case 6 -> anyCondition(random, depth - 1).not();
      case 7, 8 -> anyCondition(random, depth - 1).or(anyCondition(random, depth - 1));
      default -> anyCondition(random, depth - 1).and(anyCondition(random, depth - 1));
    };
  }

  String sql() {
    List<String> outputs = new ArrayList<>(fields == null ? List.of("*") : List.of("site", "n"));
    outputs.addAll(fields == null ? List.of() : fields);
    return "SELECT %s FROM %s WHERE %s".formatted(String.join(", ", outputs), stream, where.sql);
  }

  boolean wants(Map<String, Object> reading) {
    return Boolean.TRUE.equals(where.test.apply(reading));
  }

  /** Returns the row for a reading, without its nulls. */
  Map<String, Object> row(Map<String, Object> reading) {
    Map<String, Object> row = new HashMap<>(reading);
    if (fields != null) {
      row.keySet()
          .removeIf(name -> !name.equals("site") && !name.equals("n") && !fields.contains(name));
    }
    return row;
  }
}

package dev.sluice.cli.demo;

import dev.sluice.readings.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One of the demo's subscriptions.
 *
 * @param broker where it is made
 * @param oracle the condition again, in plain Java, to check the network's answer by
 */
record Question(String broker, List<String> fields, String condition, Predicate<Reading> oracle) {
  static final String STREAM = "weather";

  /** Returns a number of a reading. If there is none it is NaN, which passes no comparison. */
  static double number(Reading reading, String field) {
    return reading.has(field) ? reading.getDouble(field) : Double.NaN;
  }

  String sql() {
    return "SELECT " + String.join(", ", fields) + " FROM " + STREAM + " WHERE " + condition;
  }

  /** Returns the rows that a subscriber must get, in their order. */
  List<Reading> answer(List<Reading> published) {
    return published.stream().filter(oracle).map(this::select).toList();
  }

  private Reading select(Reading reading) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    fields.forEach(field -> row.put(field, reading.get(field)));
    return Reading.from(row);
  }
}

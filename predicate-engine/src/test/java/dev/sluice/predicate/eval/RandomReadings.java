package dev.sluice.predicate.eval;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** Readings for {@link RandomSql} to ask about. Values are few, so that they often tie. */
public final class RandomReadings {
  static final List<String> WORDS =
      List.of("", "a", "ab", "Ab", "abc", " b ", "b%", "a_c", "it's", "é", "\uFFFD", "😀", "a😀b");
  static final List<Object> EXTREMES =
      List.of(
          Long.MAX_VALUE,
          Long.MIN_VALUE,
          (1L << 53) + 1,
          1L << 53,
          0x1p53,
          0x1p63,
          -0x1p63,
          -0.0,
          1e308);
  static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final Random random;

  public RandomReadings(long seed) {
    random = new Random(seed);
  }

  /**
   * Returns readings that a table could hold: integers i and j, a double x, a mix m of the two,
   * texts s and t, a boolean b, and d, which drifts between numbers and text. Any may be missing.
   */
  public List<Reading> tidy(int count) {
    List<Reading> readings = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      Map<String, Object> fields = new LinkedHashMap<>();
      maybe(fields, "i", this::integer);
      maybe(fields, "j", this::integer);
      maybe(fields, "x", this::real);
      maybe(fields, "m", this::number);
      maybe(fields, "s", this::word);
      maybe(fields, "t", this::word);
      maybe(fields, "b", random::nextBoolean);
      maybe(fields, "d", () -> random.nextBoolean() ? number() : word());
      readings.add(Reading.from(fields).at(time()));
    }
    return readings;
  }

  /** Returns readings with the same names in either case, and values of every kind under each. */
  public List<Reading> wild(int count) {
    List<Reading> readings = new ArrayList<>();
    for (Reading tidy : tidy(count)) {
      Map<String, Object> fields = new LinkedHashMap<>();
      tidy.asMap()
          .forEach((name, value) -> fields.put(name, random.nextInt(4) == 0 ? anything(2) : value));
      for (String name : List.of("I", "S", "ab", "aB", "AB", "n", "N")) {
        if (random.nextInt(3) == 0) {
          fields.put(name, name.equalsIgnoreCase("n") ? nested(3) : anything(1));
        }
      }
      readings.add(Reading.from(fields).at(time()));
    }
    return readings;
  }

  /** Returns readings as one batch, with their times. */
  public static Batch batch(List<Reading> readings) {
    long[] nanos =
        readings.stream()
            .mapToLong(reading -> reading.time().orElse(START).getEpochSecond() * 1_000_000_000L)
            .toArray();
    return Batch.of(readings).withTimes(Column.of(nanos.length, Kind.TIME, nanos));
  }

  private void maybe(Map<String, Object> fields, String name, Supplier<Object> value) {
    int roll = random.nextInt(12);
    if (roll > 0) {
      fields.put(name, roll == 1 ? null : value.get());
    }
  }

  private Object anything(int depth) {
    return switch (random.nextInt(9)) {
      case 0 -> word();
      case 1 -> random.nextBoolean();
      case 2 -> EXTREMES.get(random.nextInt(EXTREMES.size()));
      case 3 -> random.nextBoolean() ? time() : time().toString();
      case 4 -> random.nextBoolean() ? null : new byte[] {1};
      case 5 -> depth == 0 ? number() : nested(depth);
      default -> number();
    };
  }

  private Object nested(int depth) {
    Map<String, Object> members = new HashMap<>();
    List<Object> items = new ArrayList<>();
    for (String name : List.of("ab", "aB", "AB")) {
      if (random.nextBoolean()) {
        members.put(name, anything(depth - 1));
        items.add(depth > 1 && random.nextBoolean() ? nested(depth - 1) : anything(depth - 1));
      }
    }
    return random.nextBoolean() ? members : items;
  }

  private Object integer() {
    return random.nextInt(13) - 6L;
  }

  private Object real() {
    return (random.nextInt(41) - 20) / 4.0;
  }

  private Object number() {
    return random.nextBoolean() ? integer() : real();
  }

  private Object word() {
    return WORDS.get(random.nextInt(WORDS.size()));
  }

  private Instant time() {
    return START.plusSeconds(random.nextInt(8));
  }
}

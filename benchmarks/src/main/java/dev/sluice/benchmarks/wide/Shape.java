package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An odd kind of input. Reading {@code n} has that number in its field {@code n}, and goes to
 * publisher {@code n % publishers}, whose stream is its own number modulo {@code streams}.
 *
 * @param singly whether each reading is acknowledged before the next is published
 */
record Shape(
    int readings, int publishers, int streams, boolean singly, IntFunction<Reading> reading) {
  /** A shape that can be had at any size. The size multiplies whatever its name counts. */
  record Family(String name, int usualSize, IntFunction<Shape> ofSize) {}

  static final List<Family> FAMILIES =
      List.of(
          new Family(
              "readings one at a time", 1_000, size -> new Shape(size, 1, 1, true, Shape::plain)),
          new Family("fields", 500, size -> new Shape(2_000, 1, 1, false, n -> wide(n, size))),
          new Family(
              "streams", 1_000, size -> new Shape(10 * size, size, size, false, Shape::plain)),
          new Family(
              "publishers", 10_000, size -> new Shape(2 * size, size, 1, false, Shape::plain)),
          new Family(
              "readings that change kind",
              50_000,
              size -> new Shape(size, 1, 1, false, Shape::drifting)),
          new Family(
              "readings with new names",
              10_000,
              size -> new Shape(size, 1, 1, false, Shape::renamed)));

  private static Reading plain(int n) {
    return Reading.of("n", n, "device", "pump-" + n % 97, "level", n % 1000 / 10.0);
  }

  private static Reading wide(int n, int fields) {
    Map<String, Object> values = new LinkedHashMap<>(Map.of("n", n));
    IntStream.range(1, fields).forEach(i -> values.put(("channel_" + i).intern(), (n + i) % 100));
    return Reading.from(values);
  }

  private static Reading drifting(int n) {
    return Reading.of("n", n, "a", ofKind(n), "b", ofKind(n / 3), "c", ofKind(n / 1000));
  }

  private static @Nullable Object ofKind(int n) {
    return switch (n % 7) {
      case 0 -> n;
      case 1 -> n / 8.0;
      case 2 -> "unavailable";
      case 3 -> n % 2 == 0;
      case 4 -> List.of(n, "x");
      case 5 -> Map.of("value", n);
      default -> null;
    };
  }

  /** Some devices put their own id in a field's name. */
  private static Reading renamed(int n) {
    return Reading.of("n", n, "probe_" + n, n % 100);
  }
}

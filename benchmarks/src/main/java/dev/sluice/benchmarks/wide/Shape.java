package dev.sluice.benchmarks.wide;

import static dev.sluice.benchmarks.wide.Door.Kind.HTTP;
import static dev.sluice.benchmarks.wide.Door.Kind.MQTT;
import static dev.sluice.benchmarks.wide.Door.Kind.SDK;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An odd kind of input, which can be had at any size.
 *
 * @param name what the size counts
 * @param doors the interfaces that take it, the SDK first
 */
record Shape(String name, int usualSize, Manner manner, List<Door.Kind> doors, Maker maker) {
  /** How the loads are published and read. */
  enum Manner {
    /** As fast as they go, in and out by the same interface. */
    BULK,
    /** The same, but each reading only when the subscriber has the one before. */
    SINGLY,
    /** As fast as they go, and out by the SDK, since there are too many for a process each. */
    CROWD
  }

  /** Makes the loads of a size. */
  interface Maker {
    List<Load> loads(int size) throws IOException;
  }

  private static final List<Door.Kind> ANY = List.of(Door.Kind.values());
  private static final int WIDE_READINGS = 1000;

  static final List<Shape> GENERATED =
      List.of(
          new Shape("one at a time", 200, Manner.SINGLY, ANY, size -> one(size, Shape::plain)),
          new Shape("fields", 500, Manner.BULK, ANY, size -> one(WIDE_READINGS, wide(size))),
          new Shape("changing kind", 20_000, Manner.BULK, ANY, size -> one(size, Shape::drifting)),
          new Shape("new names", 5_000, Manner.BULK, ANY, size -> one(size, Shape::renamed)),
          new Shape(
              "publishers", 10_000, Manner.CROWD, List.of(SDK), size -> many(size, 2, i -> "")),
          new Shape("streams", 1_000, Manner.CROWD, List.of(SDK, HTTP, MQTT), Shape::streams));

  /** Ten times this is all the streams that a broker may have, so it needs brokers of its own. */
  static final Shape MOST_STREAMS =
      new Shape("streams", 10_000, Manner.CROWD, List.of(SDK), Shape::streams);

  /** Returns the shape of the real files in a folder. Its size is the readings taken of each. */
  static Shape real(Path folder) {
    Maker maker =
        size -> {
          List<Load> loads = new ArrayList<>();
          for (RealFile file : RealFile.ALL) {
            loads.add(file.load(folder, size));
          }
          return loads;
        };
    return new Shape("of each real file", 2_000, Manner.BULK, ANY, maker);
  }

  private static List<Load> one(int count, IntFunction<Reading> reading) throws IOException {
    return List.of(Load.of("", IntStream.range(0, count).mapToObj(reading).toList()));
  }

  private static List<Load> many(int publishers, int each, IntFunction<String> stream)
      throws IOException {
    Load all = one(publishers * each, Shape::plain).get(0);
    return IntStream.range(0, publishers)
        .mapToObj(i -> all.part(stream.apply(i), i * each, (i + 1) * each))
        .toList();
  }

  private static List<Load> streams(int count) throws IOException {
    return many(count, 10, i -> "_" + i);
  }

  private static Reading plain(int n) {
    return Reading.of("n", n, "device", "pump-" + n % 97, "level", n % 1000 / 10.0);
  }

  private static IntFunction<Reading> wide(int fields) {
    List<String> names = IntStream.range(0, fields).mapToObj(i -> "channel_" + i).toList();
    return n -> {
      Map<String, Object> values = new LinkedHashMap<>();
      names.forEach(name -> values.put(name, (n + values.size()) % 100));
      return Reading.from(values);
    };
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

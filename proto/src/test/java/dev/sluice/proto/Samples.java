package dev.sluice.proto;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Random batches with the patterns that the codec looks for, and with what breaks them. */
final class Samples {
  private static final long[] EDGE_LONGS = {
    0, -1, 1, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 53, (1L << 53) + 1, -(1L << 53) - 1, 1L << 62
  };
  private static final double[] EDGE_DOUBLES = {
    0.0, -0.0, 7.0, 0.1 + 0.2, Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE, 0x1p63, 1e-18
  };
  private static final String[] EDGE_TEXTS = {
    "", "?", "\0", "é", "😀", "\ud83d", "\ude00", "\ufffd", "٣", "0", "007", "9".repeat(25)
  };

  private final Random random;

  Samples(long seed) {
    random = new Random(seed);
  }

  Batch batch(int maxRows) {
    int size = random.nextInt(1 + (random.nextBoolean() ? maxRows : Math.min(maxRows, 12)));
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = random.nextInt(6); i > 0; i--) {
      names.add(pick(EDGE_TEXTS) + "f" + i);
      columns.add(column(size));
    }
    Batch batch = Batch.of(size, names, columns);
    if (random.nextBoolean()) {
      ColumnBuilder times = new ColumnBuilder(size);
      LongSupplier nanos = longs();
      rows(size).forEach(row -> times.setWord(row, Kind.TIME, nanos.getAsLong()));
      batch = batch.withTimes(times.build(size));
    }
    if (random.nextBoolean()) {
      long[] positions = random.longs(size, 1, 2 + random.nextInt(40)).toArray();
      Arrays.parallelPrefix(positions, Long::sum);
      batch = batch.withPositions(Column.of(size, Kind.INTEGER, positions));
    }
    int[] kept = rows(size).toArray();
    return batch.gather(kept, kept.length);
  }

  /** Spells out all that a batch holds, so that equal lists mean the same kinds, bits and order. */
  static List<Object> contents(Batch batch) {
    List<Object> contents = new ArrayList<>(List.of(batch.size()));
    for (int i = 0; i < batch.width(); i++) {
      contents.add(List.of(batch.name(i), cells(batch.column(i))));
    }
    for (Meta meta : List.of(Meta.TIME, Meta.POSITION)) {
      contents.add(batch.meta(meta) == null ? "none" : cells(batch.meta(meta)));
    }
    return contents;
  }

  private static List<Object> cells(Column column) {
    List<Object> cells = new ArrayList<>(List.of(column.kindMask()));
    for (int row = 0; row < column.size(); row++) {
      Kind kind = column.kind(row);
      cells.add(List.of(kind, kind.isObject() ? spell(column.get(row)) : column.words()[row]));
    }
    return cells;
  }

  private static Object spell(Object value) {
    if (value instanceof Map<?, ?> map) {
      return List.of(
          "map",
          map.entrySet().stream().map(e -> List.of(e.getKey(), spell(e.getValue()))).toList());
    } else if (value instanceof List<?> list) {
      return List.of("list", list.stream().map(Samples::spell).toList());
    } else if (value instanceof byte[] bytes) {
      return List.of("bytes", HexFormat.of().formatHex(bytes));
    }
    return value == null ? List.of() : value;
  }

  private IntStream rows(int size) {
    double share = random.nextInt(3) > 0 ? 1 : random.nextDouble();
    return IntStream.range(0, size).filter(row -> random.nextDouble() < share);
  }

  private Column column(int size) {
    ColumnBuilder column = new ColumnBuilder(size);
    Supplier<Object> values = values(0);
    rows(size).forEach(row -> column.set(row, values.get()));
    return column.build(size);
  }

  private Supplier<Object> values(int depth) {
    LongSupplier longs = longs();
    double power = Math.pow(10, random.nextInt(7));
    String template = pick(new String[] {"dev-%d", "%05d", "x%dé%<d", "%x", "\ud83d%020d"});
    return switch (random.nextInt(depth < 3 ? 17 : 12)) {
      case 0 -> longs::getAsLong;
      case 1 -> () -> longs.getAsLong() / power;
      case 2 -> () -> longs.getAsLong() * 1.15078;
      case 3 -> () -> Values.of(Double.longBitsToDouble(longs.getAsLong()));
      case 4 -> () -> EDGE_DOUBLES[random.nextInt(EDGE_DOUBLES.length)];
      case 5 -> () -> wholeAsInteger(longs.getAsLong() / 10.0);
      case 6 -> () -> template.formatted(longs.getAsLong());
      case 7 -> () -> pick(EDGE_TEXTS) + pick(EDGE_TEXTS);
      case 8 -> () -> longs.getAsLong() % 2 == 0;
      case 9 -> () -> Instant.ofEpochSecond(0, longs.getAsLong());
      case 10 -> () -> bytes(random.nextInt(5));
      case 11 -> () -> null;
      case 12 -> lists(values(depth + 1));
      case 13 -> maps(List.of(values(depth + 1), values(depth + 1), values(depth + 1)));
      default -> mix(values(depth + 1), values(depth + 1));
    };
  }

  private static Object wholeAsInteger(double value) {
    return value == Math.rint(value) ? (Object) (long) value : (Object) value;
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private Supplier<Object> mix(Supplier<Object> usual, Supplier<Object> other) {
    int oneIn = 2 + random.nextInt(30);
    return () -> (random.nextInt(oneIn) == 0 ? other : usual).get();
  }

  private Supplier<Object> lists(Supplier<Object> items) {
    return () -> IntStream.range(0, random.nextInt(4)).mapToObj(i -> items.get()).toList();
  }

  private Supplier<Object> maps(List<Supplier<Object>> members) {
    return () -> {
      Map<String, Object> map = new LinkedHashMap<>();
      for (int i = random.nextInt(5); i > 0; i--) {
        int key = random.nextInt(members.size());
        map.put("k" + key, members.get(key).get());
      }
      return map;
    };
  }

  LongSupplier longs() {
    long base = random.nextBoolean() ? random.nextInt(1000) : anyLong();
    long step = random.nextBoolean() ? 1 : anyLong();
    int shift = random.nextInt(64);
    long[] few = {anyLong(), anyLong(), anyLong(), anyLong(), anyLong()};
    long[] last = {base};
    LongSupplier usual =
        switch (random.nextInt(8)) {
          case 0 -> () -> base;
          case 1 -> () -> base + step * (random.nextLong() >>> shift);
          case 2 -> () -> last[0] += step;
          case 3 -> () -> last[0] += step * (long) (20 * random.nextGaussian());
          case 4 -> () -> last[0] += random.nextInt(20) == 0 ? anyLong() : 0;
          case 5 -> () -> few[random.nextInt(few.length)];
          case 6 -> () -> base + step * (long) (-9 * Math.log(1 - random.nextDouble()));
          default -> this::anyLong;
        };
    boolean outliers = random.nextInt(3) == 0;
    return () -> outliers && random.nextInt(40) == 0 ? anyLong() : usual.getAsLong();
  }

  private long anyLong() {
    return random.nextInt(4) == 0
        ? EDGE_LONGS[random.nextInt(EDGE_LONGS.length)]
        : random.nextLong() >> random.nextInt(64);
  }

  private String pick(String[] texts) {
    return texts[random.nextInt(texts.length)];
  }
}

package dev.sluice.predicate.index;

import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Random conditions and readings over a few fields. Each field has a habit of its own, from which
 * its values sometimes stray; both draw on the same values, so that readings land on bounds.
 */
final class Drift {
  private static final List<Object> EDGES =
      List.of(
          0L,
          -0.0,
          7L,
          7.0,
          Math.nextUp(7.0),
          Double.MIN_VALUE,
          -Double.MIN_VALUE,
          Double.MAX_VALUE,
          -Double.MAX_VALUE,
          Long.MAX_VALUE,
          Long.MIN_VALUE,
          0x1p63,
          0x1p53,
          (1L << 53) - 1,
          (1L << 53) + 1,
          (1L << 53) + 2,
          -(1L << 53),
          -(1L << 53) - 1);
  private static final List<String> SYLLABLES = List.of("a", "b", "c", "\uD7FF", "\uFFFD", "😀");
  private static final Comparison[] COMPARISONS = Comparison.values();

  private final Random random;
  private final List<Supplier<Object>> habits;
  private final List<Path> paths = new ArrayList<>();
  private final List<Supplier<Object>> values = new ArrayList<>();
  private final double strayShare;

  Drift(Random random, int fields) {
    this.random = random;
    habits =
        List.of(
            () -> (long) random.nextInt(12),
            () -> random.nextInt(4000) / 4.0,
            () -> random.nextDouble(),
            () -> Math.scalb(random.nextGaussian(), random.nextInt(-60, 60)),
            () -> (1L << 60) + random.nextInt(3000),
            () -> EDGES.get(random.nextInt(EDGES.size())),
            () -> Instant.ofEpochSecond(1_700_000_000, random.nextInt(3000)),
            () -> text(random.nextInt(4)),
            random::nextBoolean);
    strayShare = random.nextBoolean() ? 0.01 : 0.15;
    for (int i = 0; i < fields; i++) {
      paths.add(i == 1 ? Path.of("nest", "inner") : Path.of("f" + i));
      values.add(habits.get(random.nextInt(habits.size())));
    }
  }

  Expr condition() {
    return Expr.or(several(3, () -> Expr.and(several(paths.size() + 1, this::atom))));
  }

  Batch readings(int rows) {
    BatchBuilder batch = new BatchBuilder();
    for (int row = 0; row < rows; row++) {
      for (int field = 0; field < paths.size(); field++) {
        if (random.nextDouble() >= strayShare) {
          Object value = random.nextDouble() < strayShare ? oddity() : value(field);
          boolean nested = field == 1 && value != null;
          batch.field(paths.get(field).field()).set(row, nested ? Map.of("inner", value) : value);
        }
      }
      batch.endRow();
    }
    return batch.build();
  }

  private Expr atom() {
    int field = random.nextInt(paths.size());
    Path path = paths.get(field);
    return switch (random.nextInt(20)) {
      case 0 -> Expr.parse(path.sql() + " IS NULL");
      case 1 -> new Expr.Not(atom());
      case 2 -> Expr.parse(path.sql() + " LIKE '" + text(random.nextInt(3)) + "%'");
      case 3 -> new Expr.Compare(Comparison.LE, path, paths.get(random.nextInt(paths.size())));
      case 4, 5 -> Expr.or(several(9, () -> compare(Comparison.EQ, path, value(field))));
      case 6, 7, 8 -> compare(Comparison.EQ, path, value(field));
      case 9, 10, 11, 12 -> compare(COMPARISONS[random.nextInt(6)], path, value(field));
      default ->
          Expr.and(
              List.of(
                  compare(random.nextBoolean() ? Comparison.GE : Comparison.GT, path, value(field)),
                  compare(
                      random.nextBoolean() ? Comparison.LE : Comparison.LT, path, value(field))));
    };
  }

  static Expr compare(Comparison op, Path path, Object value) {
    return new Expr.Compare(op, path, new Expr.Literal(value));
  }

  private List<Expr> several(int most, Supplier<Expr> maker) {
    return IntStream.rangeClosed(0, random.nextInt(most)).mapToObj(i -> maker.get()).toList();
  }

  private Object value(int field) {
    boolean strays = random.nextDouble() < strayShare;
    return (strays ? habits.get(random.nextInt(habits.size())) : values.get(field)).get();
  }

  private Object oddity() {
    return random.nextBoolean() ? null : random.nextBoolean() ? List.of(7L) : new byte[] {7};
  }

  private String text(int length) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) {
      text.append(SYLLABLES.get(random.nextInt(SYLLABLES.size())));
    }
    return text.toString();
  }
}

package dev.sluice.predicate.box;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random conditions and readings that meet at every edge: ties, kinds, case and nesting. */
public final class Awkward {
  private static final Instant NOON = Instant.parse("2024-03-01T12:00:00Z");
  private static final List<String> PATHS = List.of("a", "a", "b", "b", "c", "A", "c.d", "c[1]");
  private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");
  private static final List<Object> SMALL = List.of(0L, 1L, 2L, 2.0, 2.5, 3L, 4L);
  private static final List<Object> RARE =
      List.of(
          -0.0,
          1L << 53,
          (1L << 53) + 1,
          0x1p53,
          Long.MAX_VALUE,
          Long.MAX_VALUE - 1,
          Long.MIN_VALUE,
          0x1p63,
          -0x1p63,
          Double.MAX_VALUE,
          -Double.MAX_VALUE,
          Double.MIN_VALUE,
          true,
          false,
          "",
          "a",
          "ab",
          "a'b",
          "b",
          "a\uD7FF",
          "a\uFFFF",
          "a\uD83D\uDE00",
          "a\uD83D\uDE00b",
          NOON.toString(),
          NOON,
          NOON.plusNanos(1),
          NOON.minusNanos(1));
  private static final List<String> PATTERNS =
      List.of("a%", "ab", "%", "", "%b", "a_", "a%b", "a\uD7FF%", "a\uFFFF%", "a\uD83D\uDE00%");

  private final Random random;

  public Awkward(long seed) {
    random = new Random(seed);
  }

  /** Returns the rows for which the evaluator finds a condition true. */
  public static BitSet rows(Batch batch, Expr condition) {
    int[] rows = allRows(batch);
    return bits(rows, new Evaluator(batch).filter(condition, rows, rows.length));
  }

  /** Returns the rows that lie in some term, by the sides' own tests. */
  public static BitSet rows(Batch batch, List<Term> terms) {
    Evaluator evaluator = new Evaluator(batch);
    BitSet inside = new BitSet();
    for (Term term : terms) {
      Box box = term.box();
      for (int row = 0; row < batch.size(); row++) {
        boolean in = !inside.get(row);
        for (int i = 0; in && i < box.size(); i++) {
          in = box.side(i).contains(evaluator.column(box.path(i)), row);
        }
        if (in && (term.residual() == null || evaluator.test(term.residual(), row))) {
          inside.set(row);
        }
      }
    }
    return inside;
  }

  public static int[] allRows(Batch batch) {
    return IntStream.range(0, batch.size()).toArray();
  }

  public static BitSet bits(int[] rows, int count) {
    BitSet bits = new BitSet();
    Arrays.stream(rows, 0, count).forEach(bits::set);
    return bits;
  }

  public static BitSet minus(BitSet rows, BitSet others) {
    BitSet rest = (BitSet) rows.clone();
    rest.andNot(others);
    return rest;
  }

  public static List<Term> terms(String condition) {
    return Terms.of(Expr.parse(condition));
  }

  public Batch readings(int count) {
    List<Reading> readings = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Map<String, Object> fields = new LinkedHashMap<>();
      for (String name : List.of("a", "b", "c", "A")) {
        if (random.nextInt(10) >= (name.equals("A") ? 7 : 1)) {
          fields.put(name, random.nextInt(name.equals("c") ? 2 : 12) == 0 ? other() : value());
        }
      }
      readings.add(Reading.from(fields).at(NOON.plusNanos(random.nextInt(5) - 2)));
    }
    return Batch.of(readings);
  }

  private Object other() {
    return switch (random.nextInt(6)) {
      case 0 -> null;
      case 1 -> new byte[] {1};
      case 2, 3 -> Map.of("d", value());
      default -> List.of(value(), value());
    };
  }

  public Object value() {
    return pick(random.nextInt(3) == 0 ? RARE : SMALL);
  }

  /** Returns a condition whose ANDs, ORs and NOTs nest up to a depth. */
  public String condition(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0 -> atom();
      case 1 -> "NOT (" + condition(depth - 1) + ")";
      case 2, 3, 4 -> join(" AND ", 2 + random.nextInt(2), () -> condition(depth - 1));
      default -> join(" OR ", 2 + random.nextInt(2), () -> condition(depth - 1));
    };
  }

  /** Returns a conjunction on two or three fields, which few others contain. */
  public String narrow() {
    return join(" AND ", 2 + random.nextInt(3), this::atom);
  }

  public static String join(String separator, int count, Supplier<String> part) {
    return Stream.generate(part).limit(count).collect(Collectors.joining(separator, "(", ")"));
  }

  private String atom() {
    String path = pick(PATHS);
    String not = random.nextInt(3) == 0 ? " NOT" : "";
    return switch (random.nextInt(18)) {
      case 0 -> path + " IS" + not + " NULL";
      case 1, 2 -> path + not + " IN " + join(", ", 1 + random.nextInt(3), this::constant);
      case 3 -> path + not + " LIKE '" + pick(PATTERNS) + "'";
      case 4 -> path + not + " BETWEEN " + constant() + " AND " + constant();
      case 5 -> "@time " + pick(OPERATORS) + " '" + NOON.plusNanos(random.nextInt(3) - 1) + "'";
      case 6 -> pick(List.of("a < b", "a + b > 3", "c[*] = 2", "c[*] > 1", "b"));
      case 7 ->
          pick(
              List.of(
                  "ST_Contains('POLYGON((0 0, 3 0, 0 3, 0 0))', a, b)",
                  "ST_Contains('POLYGON((1 2, 4 2, 4 4, 1 2))', a, a)",
                  "ST_DWithin(a, b + 0, 2, 2, 120000)"));
      default -> path + " " + pick(OPERATORS) + " " + constant();
    };
  }

  private String constant() {
    Object value = value();
    // Bare, the text of a time compares with both text and times.
    return value instanceof Instant && random.nextBoolean()
        ? "'" + value + "'"
        : new Expr.Literal(value).sql();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

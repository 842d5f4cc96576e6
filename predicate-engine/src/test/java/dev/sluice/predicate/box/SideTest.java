package dev.sluice.predicate.box;

import static dev.sluice.predicate.box.Awkward.allRows;
import static dev.sluice.predicate.box.Awkward.bits;
import static dev.sluice.predicate.box.Awkward.minus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Comparison;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SideTest {
  private static final Path FIELD = Path.of("b");

  private final Awkward awkward = new Awkward(1);
  private final Random random = new Random(1);
  private final Batch batch = awkward.readings(600);
  private final Column column = new Evaluator(batch).column(FIELD);

  private Side side(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> Side.where(List.of(Comparison.values()).get(random.nextInt(6)), awkward.value());
      case 3 ->
          Side.unionOf(
              Stream.generate(() -> Side.where(Comparison.EQ, awkward.value())).limit(9).toList());
      case 1 -> Side.ALL.minus(side(depth - 1));
      case 2 -> side(depth - 1).intersect(side(depth - 1));
      default -> side(depth - 1).union(side(depth - 1));
    };
  }

  private BitSet members(Side side) {
    BitSet members = new BitSet();
    for (int row = 0; row < column.size(); row++) {
      members.set(row, side.contains(column, row));
    }
    return members;
  }

  @Test
  void sidesCombineAsSetsDo() {
    for (int i = 0; i < 2000; i++) {
      Side a = side(2);
      Side b = side(2);
      BitSet either = members(a);
      either.or(members(b));
      BitSet onlyA = minus(members(a), members(b));
      assertThat(members(a.union(b))).isEqualTo(either);
      assertThat(members(a.minus(b))).isEqualTo(onlyA);
      assertThat(members(a.intersect(b))).isEqualTo(minus(members(a), onlyA));
      assertThat(Side.unionOf(List.of(a, b))).isEqualTo(a.union(b)).hasSameHashCodeAs(b.union(a));
      assertThat(a.containsAll(b)).isEqualTo(b.minus(a).isEmpty());
      assertThat(a.overlaps(b)).isEqualTo(!a.intersect(b).isEmpty());
      assertThat(a.span(b).containsAll(a.union(b))).isTrue();
      assertThat(a.coarsen(2).containsAll(a)).isTrue();
    }
  }

  @Test
  void filteringAndTheSidesConditionAgreeWithItsCells() {
    for (int i = 0; i < 3000; i++) {
      Side side = side(i % 4);
      int[] rows = allRows(batch);
      assertThat(bits(rows, side.filter(column, rows, rows.length)))
          .as("%s", side)
          .isEqualTo(members(side))
          .isEqualTo(Awkward.rows(batch, Expr.parse(side.condition(FIELD).sql())));
    }
  }

  @Test
  void aColumnOfFewStringsIsFilteredThroughItsDictionary() {
    long[] words = {0, 1, 2, 1, 0, 2, 1, 1};
    Column text = Column.of(words.length, Kind.TEXT, words, new Object[] {"a", "b", "c"});
    int[] rows = {0, 1, 2, 3, 4, 5, 7};
    int count = Side.where(Comparison.NE, "b").filter(text, rows, rows.length);
    assertThat(bits(rows, count).stream()).containsExactly(0, 2, 4, 5);
  }

  @Test
  void valuesComeBackExactly() {
    for (Object value : List.of(Long.MAX_VALUE, Long.MIN_VALUE, (1L << 53) + 1, 0x1p63, 0.1, "")) {
      assertThat(Side.where(Comparison.EQ, value).values()).containsExactly(value);
    }
    assertThat(Side.where(Comparison.EQ, 7.0).values()).containsExactly(7L);
    assertThat(Side.where(Comparison.GT, 7.0).values()).isNull();
  }

  @Test
  void aSpanKeepsSetsAsSetsAndStretchesRanges() {
    assertThat(span("x = 'a'", "x = 'z'")).isEqualTo("x IN ('a', 'z')");
    assertThat(span("x > 1 AND x < 2", "x >= 4 AND x <= 5")).isEqualTo("x > 1 AND x <= 5");
    assertThat(span("x < 1 OR x > 9", "x < 2 OR x > 10")).isEqualTo("x < 2 OR x > 9");
  }

  private static String span(String a, String b) {
    return Term.parse(a).span(Term.parse(b)).sql();
  }
}

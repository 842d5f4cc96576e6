package dev.sluice.predicate.key;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Column;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RowKeysTest {
  private static RowKeys key(Object... parts) {
    RowKeys keys = new RowKeys();
    keys.load(Arrays.stream(parts).map(part -> Column.constant(1, part)).toList(), 1);
    return keys;
  }

  @Test
  void equalValuesHaveOneKey() {
    Map<String, Object> backwards = new LinkedHashMap<>();
    backwards.put("b", 2.0);
    backwards.put("a", 1L);
    RowKeys integers = key(7L, 0L, 1L << 53, Long.MIN_VALUE, Map.of("a", 1L, "b", 2L));
    RowKeys doubles = key(7.0, -0.0, 0x1p53, -0x1p63, backwards);
    assertThat(integers.copy(0)).isEqualTo(doubles.copy(0));
    assertThat(integers.hash(0)).isEqualTo(doubles.hash(0));
  }

  @Test
  void otherValuesHaveOtherKeysAndReadBack() {
    List<List<Object>> keys =
        List.of(
            List.of((1L << 53) + 1),
            List.of(1L << 53),
            List.of(Long.MAX_VALUE),
            List.of(0x1p63),
            List.of(-1.5),
            List.of(1L),
            List.of("1"),
            List.of(true),
            List.of(Instant.EPOCH.plusNanos(1)),
            List.of("ab", "c"),
            List.of("a", "bc"),
            List.of("\ud800"),
            List.of("?"),
            List.of(List.of(1L, Map.of("é", "x".repeat(300)))));
    assertThat(keys.stream().map(parts -> key(parts.toArray()).hash(0))).doesNotHaveDuplicates();
    for (List<Object> parts : keys) {
      byte[] bytes = key(parts.toArray()).copy(0);
      assertThat(RowKeys.values(bytes, 0, bytes.length)).isEqualTo(parts);
    }
  }

  @Test
  void aMissingPartIsNoticed() {
    RowKeys keys = new RowKeys();
    keys.load(List.of(Column.constant(1, "a"), Column.absent(1)), 1);
    assertThat(keys.hasNull(0)).isTrue();
    assertThat(key("a", List.of()).hasNull(0)).isFalse();
    assertThat(key("a", List.of()).isComparable(0)).isFalse();
    assertThat(key("a", 1.5).isComparable(0)).isTrue();
  }
}

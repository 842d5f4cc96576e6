package dev.sluice.readings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ValuesTest {
  @Test
  void integersOfEverySizeBecomeLongsUnrounded() {
    long odd = (1L << 53) + 1;
    assertThat(Values.of((byte) 7)).isEqualTo(7L);
    assertThat(Values.of(-7)).isEqualTo(-7L);
    assertThat(Values.of(new AtomicLong(odd))).isEqualTo(odd);
    assertThat(Values.of(new BigDecimal(odd))).isEqualTo(odd);
    assertThat(Values.of(BigInteger.valueOf(Long.MIN_VALUE))).isEqualTo(Long.MIN_VALUE);
    assertThat(Values.of(List.of(Long.MAX_VALUE))).isEqualTo(List.of(Long.MAX_VALUE));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Values.of(BigInteger.ONE.shiftLeft(63)))
        .withMessageContaining("does not fit in 64 bits");
  }

  @Test
  void fractionsKeepTheirDigitsAndWhatIsNotFiniteIsNull() {
    assertThat(Values.of(0.1f)).isEqualTo(0.1);
    assertThat(Values.of(new BigDecimal("21.50"))).isEqualTo(21.5);
    assertThat(Values.of(new double[] {7, -0.0, Double.NaN}))
        .isEqualTo(Arrays.asList(7.0, -0.0, null));
    assertThat(Values.of(Float.POSITIVE_INFINITY)).isNull();
    assertThat(Values.of(new BigDecimal("1e999"))).isNull();
  }

  @Test
  void otherScalarsBecomeTextOrInstants() {
    assertThat(Values.of(List.of('c', DayOfWeek.MONDAY, CharBuffer.wrap("sb"))))
        .isEqualTo(List.of("c", "MONDAY", "sb"));
    assertThat(Values.of(OffsetDateTime.parse("2020-01-01T01:00+01:00")))
        .isEqualTo(Instant.parse("2020-01-01T00:00:00Z"));
  }

  @Property(tries = 300, seed = "1")
  void everyCountOfNanosecondsIsATime(@ForAll long nanos) {
    assertThat(Values.epochNanos(Values.instant(nanos))).isEqualTo(nanos);
  }

  @Test
  void theRangeOfTimesEndsExactlyWhereLongsDo() {
    assertThat(Values.epochNanos(Values.instant(Long.MIN_VALUE))).isEqualTo(Long.MIN_VALUE);
    for (Instant outside :
        List.of(
            Values.instant(Long.MIN_VALUE).minusNanos(1),
            Values.instant(Long.MAX_VALUE).plusNanos(1),
            Instant.MIN)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Values.of(outside))
          .withMessageContaining("lies outside");
    }
  }

  @Test
  void nothingMutableIsShared() {
    byte[] bytes = {1};
    List<Object> list = new ArrayList<>(List.of(bytes));
    Object value = Values.of(list);
    bytes[0] = 2;
    list.clear();
    assertThat(Values.same(value, List.of(new byte[] {1}))).isTrue();
  }

  @Test
  void nestingStopsAtItsLimit() {
    Object value = 1L;
    for (int depth = 0; depth < Values.MAX_DEPTH; depth++) {
      value = List.of(value);
    }
    assertThat(Values.of(value)).isEqualTo(value);
    Object deeper = List.of(value);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Values.of(deeper))
        .withMessage("a value nests deeper than 64 levels");
  }

  @Test
  void keysBecomeTextButNeverOverwriteEachOther() {
    assertThat(Values.of(Map.of(1, "a"))).isEqualTo(Map.of("1", "a"));
    assertThatIllegalArgumentException().isThrownBy(() -> Values.of(Map.of(1, "a", "1", "b")));
  }

  @Test
  void anAbridgedTextEndsOnAWholeCharacter() {
    assertThat(Values.abridge("ab😀", 4, "…")).isEqualTo("ab😀");
    assertThat(Values.abridge("ab😀c", 4, "…")).isEqualTo("ab😀…");
    assertThat(Values.abridge("ab😀c", 3, "…")).isEqualTo("ab…");
  }
}

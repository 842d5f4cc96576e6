package dev.sluice.broker.dedup.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AdaptiveCountingFilterTest {
  private record Added(long hash, int link) {}

  /** Tiny links that err often and a tight allowance, so that keys share counters all the time. */
  @Property(tries = 60, seed = "1")
  void neverForgetsAKeyThatItHolds(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Allowance allowance = new Allowance(1L << random.nextInt(16));
    AdaptiveCountingFilter filter =
        new AdaptiveCountingFilter(random.nextInt(1, 50), random.nextDouble(0.001, 0.9), allowance);
    int keys = 1 << random.nextInt(12);
    List<Added> held = new ArrayList<>();
    Map<Long, Long> counts = new HashMap<>();
    for (int step = 0; step < 6000; step++) {
      boolean growing = step / 1000 % 2 == 0;
      if (held.isEmpty() || random.nextInt(10) < (growing ? 9 : 3)) {
        long hash = random.nextInt(keys);
        held.add(new Added(hash, filter.add(hash)));
        counts.merge(hash, 1L, Long::sum);
      } else {
        Collections.swap(held, random.nextInt(held.size()), held.size() - 1);
        Added gone = held.remove(held.size() - 1);
        filter.remove(gone.hash, gone.link);
        counts.computeIfPresent(gone.hash, (hash, count) -> count == 1 ? null : count - 1);
      }
      if (step % 100 == 0) {
        assertThat(
                counts.keySet().stream()
                    .filter(
                        hash ->
                            !filter.mightContain(hash)
                                || filter.estimateCount(hash) < counts.get(hash)))
            .isEmpty();
      }
    }
    held.forEach(gone -> filter.remove(gone.hash, gone.link));
    assertThat(filter.links()).isOne();
    assertThat(allowance.takenBytes()).isZero();
    assertThat(held).noneMatch(gone -> filter.mightContain(gone.hash));
  }

  @Test
  void holdsItsErrorRateWhileGrowingAThousandfold() {
    AdaptiveCountingFilter filter = new AdaptiveCountingFilter(200, 0.01, new Allowance(1 << 30));
    int keys = 200_000;
    for (long hash = 0; hash < keys; hash++) {
      filter.add(hash);
    }
    int claimed = 0;
    int miscounted = 0;
    for (long hash = 0; hash < keys; hash++) {
      claimed += filter.mightContain(~hash) ? 1 : 0;
      miscounted += filter.estimateCount(hash) == 1 ? 0 : 1;
    }
    assertThat(filter.links()).isBetween(10, 11);
    assertThat(claimed).isLessThan(keys / 100);
    assertThat(miscounted).isLessThan(keys / 100);
  }

  @Test
  void aHotKeyWidensOnlyItsOwnCounters() {
    AdaptiveCountingFilter filter = new AdaptiveCountingFilter(100_000, 0.01, new Allowance(0));
    for (long hash = 1; hash < 90_000; hash++) {
      filter.add(hash);
    }
    long bytes = filter.bytes();
    for (int i = 0; i < 70_000; i++) {
      filter.add(0);
    }
    assertThat(filter.estimateCount(0)).isEqualTo(70_000);
    assertThat(filter.bytes()).isLessThan(bytes + bytes / 20);
  }

  @Test
  void refusesToRemoveWhatItPlainlyLacks() {
    AdaptiveCountingFilter filter = new AdaptiveCountingFilter(100, 0.01, new Allowance(0));
    int link = filter.add(1);
    assertThatIllegalArgumentException().isThrownBy(() -> filter.remove(2, link));
    assertThat(filter.estimateCount(1)).isOne();
  }
}

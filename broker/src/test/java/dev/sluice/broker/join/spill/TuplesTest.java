package dev.sluice.broker.join.spill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.operator.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TuplesTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @ValueSource(longs = {0, 4 << 10, 40 << 10, 1 << 30})
  void itIsASortedSetUnderAnyBudget(long budgetBytes) throws IOException {
    Memory memory = new Memory(budgetBytes, new Scratch(MemoryStore::new));
    NavigableSet<long[]> oracle = new TreeSet<>(Arrays::compare);
    try (Tuples tuples = new Tuples(2, memory)) {
      for (int i = 0; i < 10_000; i++) {
        long[] tuple = random.nextBoolean() ? any() : new long[] {i, 0};
        if (random.nextBoolean()) {
          assertThat(tuples.add(tuple)).isEqualTo(oracle.add(tuple));
        } else {
          tuples.put(tuple);
          oracle.add(tuple);
        }
        assertThat(memory.usedBytes()).isLessThanOrEqualTo(budgetBytes);
        if (i % 50 == 0) {
          checkScan(tuples, oracle);
        }
      }
      assertThat(memory.spills() > 0).isEqualTo(budgetBytes < 1 << 20);
    }
    assertThat(memory.usedBytes()).isZero();
  }

  private void checkScan(Tuples tuples, NavigableSet<long[]> oracle) throws IOException {
    long[] low = any();
    long[] high = {low[0] + random.nextInt(200), Long.MAX_VALUE};
    int limit = random.nextInt(1, 1000);
    List<long[]> seen = new ArrayList<>();
    tuples.scan(low, high, tuple -> seen.add(tuple.clone()) && seen.size() < limit);
    assertThat(seen)
        .containsExactlyElementsOf(
            oracle.subSet(low, true, high, true).stream().limit(limit).toList());
  }

  private long[] any() {
    return new long[] {random.nextLong(-50, 50), random.nextLong(-40, 40) << 56};
  }
}

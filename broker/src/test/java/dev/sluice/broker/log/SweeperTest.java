package dev.sluice.broker.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class SweeperTest {
  @Test
  void floorsThatRiseDuringASweepMakeOneMoreSweep() throws IOException {
    Store store = new MemoryStore();
    Queue<Runnable> tasks = new ArrayDeque<>();
    Sweeper sweeper = new Sweeper(store, Runnable::run, tasks::add);
    for (long end = 1; end <= 100; end++) {
      for (long origin : List.of(1L, 2L)) {
        store.write(List.of(new Store.Change(Layout.segmentKey(origin, end), new byte[1])));
        sweeper.sweep(withFloor(origin, end - 1), 1);
      }
    }

    int sweeps = 0;
    for (; !tasks.isEmpty(); sweeps++) {
      assertThat(tasks).hasSize(1);
      tasks.remove().run();
    }

    assertThat(sweeps).isEqualTo(2);
    List<Long> kept = new ArrayList<>();
    store.scan(
        Layout.segmentKey(1, 0),
        Layout.segmentKey(3, 0),
        (key, value) -> kept.add(Layout.segmentEnd(key)));
    assertThat(kept).containsExactly(100L, 100L);
  }

  private static Origin withFloor(long id, long position) {
    Origin.Tip tip = new Origin.Tip(position, position, 0, 0);
    return new Origin(id, "s", Lineage.NONE, tip, new Origin.Floor(0, tip, Log.Cause.RETENTION));
  }
}

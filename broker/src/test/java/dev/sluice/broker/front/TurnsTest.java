package dev.sluice.broker.front;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnsTest implements Loop {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final List<Integer> done = new ArrayList<>();
  private final Turns turns = new Turns(this);
  private long nanos;

  @Test
  void anotherTaskWaitsForOneSliceOfACrowdWhichKeepsItsOrder() {
    for (int i = 0; i < 1000; i++) {
      int number = i;
      Runnable page =
          () -> {
            nanos += Turns.SLICE.toNanos() / 4;
            done.add(number);
          };
      if (!turns.tryNow(page)) {
        turns.later(page);
      }
    }
    assertThat(done).hasSize(4);

    execute(() -> assertThat(done).hasSize(8));
    runAll();

    assertThat(done).isEqualTo(IntStream.range(0, 1000).boxed().toList());
  }

  @Test
  void workThatFailsHoldsNoOtherUp() {
    turns.later(() -> done.get(0));
    turns.later(() -> done.add(1));

    assertThatThrownBy(this::runAll).isInstanceOf(IndexOutOfBoundsException.class);
    runAll();

    assertThat(done).containsExactly(1);
  }

  private void runAll() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public long wallNanos() {
    return nanos;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    throw new UnsupportedOperationException();
  }
}

package dev.sluice.broker.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnstileTest {
  private final Tasks loop = new Tasks();
  private final List<Integer> admitted = new ArrayList<>();
  private int room;
  private int askings;
  private final Turnstile turnstile = new Turnstile(loop, () -> room > 0);

  @Test
  void aLittleRoomWakesFewAndAllPassInOrder() {
    IntStream.range(0, 10_000).forEach(number -> new Sender(number, true).ask());
    for (int i = 0; i < 1000; i++) {
      offer(10);
    }

    assertThat(admitted).isEqualTo(IntStream.range(0, 10_000).boxed().toList());
    assertThat(askings).isLessThan(30_000);
  }

  @Test
  void thoseWhoHaveGoneHoldNobodyUp() {
    IntStream.range(0, 100).forEach(number -> new Sender(number, true).askAndLeave());
    new Sender(100, false).ask();
    offer(1);

    assertThat(admitted).containsExactly(100);
  }

  @Test
  void aReplayYieldsToACrowdButIsNotStarved() {
    new Sender(-1, false).ask();
    IntStream.range(0, 1000).forEach(number -> new Sender(number, true).ask());
    for (int i = 0; i < 4; i++) {
      offer(1);
    }

    assertThat(admitted).containsExactly(0, 1, 2, -1);
  }

  private void offer(int more) {
    room += more;
    turnstile.onRoom();
    for (Runnable task = loop.queued.poll(); task != null; task = loop.queued.poll()) {
      task.run();
    }
  }

  /** Has one message to send. */
  private final class Sender {
    private final int number;
    private final boolean live;
    private final Runnable wake;
    private boolean gone;

    Sender(int number, boolean live) {
      this.number = number;
      this.live = live;
      this.wake = new Chore(loop, this::ask)::soon;
    }

    void askAndLeave() {
      ask();
      gone = true;
    }

    void ask() {
      askings++;
      if (!gone && turnstile.admits(wake, live)) {
        room--;
        admitted.add(number);
      }
    }
  }

  private static final class Tasks implements Loop {
    final Queue<Runnable> queued = new ArrayDeque<>();

    @Override
    public long nanos() {
      return 0;
    }

    @Override
    public long wallNanos() {
      return 0;
    }

    @Override
    public void execute(Runnable task) {
      queued.add(task);
    }

    @Override
    public void schedule(Duration delay, Runnable task) {
      throw new UnsupportedOperationException();
    }
  }
}

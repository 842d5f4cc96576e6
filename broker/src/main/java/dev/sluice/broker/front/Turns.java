package dev.sluice.broker.front;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Shares the loop between the feeds' listeners and all else. Used on the loop.
 *
 * <p>A listener may take long, as one does that prints a page of rows. Were a thousand of those in
 * the loop's own queue, each step of a publisher's work would wait for them all. So they queue
 * here, and after each slice of their work the loop runs whatever else it has.
 */
final class Turns {
  static final Duration SLICE = Duration.ofMillis(1);

  private final Loop loop;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private long spentNanos;
  private boolean sliceIsDue;

  Turns(Loop loop) {
    this.loop = loop;
  }

  /** Runs some work at once, and returns true, if no other waits and the slice has time left. */
  boolean tryNow(Runnable work) {
    boolean free = waiting.isEmpty() && hasTime();
    if (free) {
      run(work);
    }
    return free;
  }

  /** Runs some work in a later task of the loop, behind all that waits here. */
  void later(Runnable work) {
    waiting.add(work);
    askForSlice();
  }

  private void askForSlice() {
    if (!sliceIsDue && !waiting.isEmpty()) {
      sliceIsDue = true;
      loop.execute(this::slice);
    }
  }

  private void slice() {
    spentNanos = 0;
    try {
      for (int left = waiting.size(); left > 0 && hasTime(); left--) {
        run(waiting.remove());
      }
    } finally {
      sliceIsDue = false;
      askForSlice();
    }
  }

  private boolean hasTime() {
    return spentNanos < SLICE.toNanos();
  }

  private void run(Runnable work) {
    long start = loop.nanos();
    work.run();
    spentNanos += loop.nanos() - start;
  }
}

package dev.sluice.broker.window.exchange;

import dev.sluice.broker.edge.Context;
import java.time.Duration;

/**
 * Runs a task on the loop no later than it was asked to. It may run it sooner, or once too often,
 * so the task looks at the clock, and sets the alarm again.
 */
public final class Alarm {
  /** The wall clock may be set meanwhile, and a timer keeps what it refers to in memory. */
  private static final long MAX_WAIT_MILLIS = 10_000;

  private final Context context;
  private final Runnable task;
  private long dueMillis = Long.MAX_VALUE;

  /** Makes an alarm that is not set. */
  public Alarm(Context context, Runnable task) {
    this.context = context;
    this.task = task;
  }

  /** Sets it to go off within a time. */
  public void within(long millis) {
    long waitMillis = Math.max(1, Math.min(millis, MAX_WAIT_MILLIS));
    long atMillis = Clocks.steadyMillis(context) + waitMillis;
    if (atMillis < dueMillis) {
      dueMillis = atMillis;
      context.loop().schedule(Duration.ofMillis(waitMillis), () -> ring(atMillis));
    }
  }

  private void ring(long atMillis) {
    if (dueMillis == atMillis) {
      dueMillis = Long.MAX_VALUE;
      task.run();
    }
  }
}

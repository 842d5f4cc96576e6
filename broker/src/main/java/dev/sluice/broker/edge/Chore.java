package dev.sluice.broker.edge;

import java.time.Duration;

/**
 * A task that runs once on the loop, however often it is asked for meanwhile. State machines ask
 * for chores instead of calling back into each other, so none is ever entered twice.
 */
public final class Chore {
  private final Loop loop;
  private final Runnable run;
  private boolean due;

  /** Makes a chore that nobody has asked for yet. */
  public Chore(Loop loop, Runnable task) {
    this.loop = loop;
    this.run =
        () -> {
          due = false;
          task.run();
        };
  }

  /** Runs the task after what the loop has queued, unless it is due already. */
  public void soon() {
    if (!due) {
      due = true;
      loop.execute(run);
    }
  }

  /** Runs the task after a delay, unless it is due already. */
  public void after(Duration delay) {
    if (!due) {
      due = true;
      loop.schedule(delay, run);
    }
  }
}

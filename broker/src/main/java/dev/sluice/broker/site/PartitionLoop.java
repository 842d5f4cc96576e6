package dev.sluice.broker.site;

import dev.sluice.broker.edge.Loop;
import java.time.Duration;

/**
 * The process's loop, as one partition sees it. Once shut it runs nothing more, so the partition
 * ends as if its process had been killed: it answers nobody, and its timers let go of it.
 */
public final class PartitionLoop implements Loop {
  private final Loop loop;
  private volatile boolean shut;

  /** Makes a loop that is open. */
  public PartitionLoop(Loop loop) {
    this.loop = loop;
  }

  /** Drops every task that has not begun. Any thread may call this. */
  public void shut() {
    shut = true;
  }

  @Override
  public long nanos() {
    return loop.nanos();
  }

  @Override
  public long wallNanos() {
    return loop.wallNanos();
  }

  @Override
  public void execute(Runnable task) {
    loop.execute(unlessShut(task));
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    loop.schedule(delay, unlessShut(task));
  }

  private Runnable unlessShut(Runnable task) {
    return () -> {
      if (!shut) {
        task.run();
      }
    };
  }
}

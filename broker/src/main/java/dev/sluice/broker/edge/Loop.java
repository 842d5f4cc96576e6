package dev.sluice.broker.edge;

import java.time.Duration;
import java.util.concurrent.Executor;

/** The one thread that the core runs on, and its clocks. */
public interface Loop extends Executor {
  /** Returns nanoseconds from an arbitrary start. Never runs backward. */
  long nanos();

  /** Returns the system's idea of nanoseconds since the epoch, which may jump either way. */
  long wallNanos();

  /** Runs a task on the loop, after those already queued. Any thread may call this. */
  @Override
  void execute(Runnable task);

  /** Runs a task on the loop after a delay. */
  void schedule(Duration delay, Runnable task);
}

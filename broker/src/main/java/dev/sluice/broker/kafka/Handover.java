package dev.sluice.broker.kafka;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Has the loop do a thread's tasks, one at a time, so that the thread goes at the loop's pace. Once
 * it is closed no task begins, and the thread waits for none.
 */
final class Handover {
  private final Executor loop;
  private volatile CompletableFuture<Boolean> pending = new CompletableFuture<>();
  private volatile boolean closed;

  Handover(Executor loop) {
    this.loop = loop;
  }

  /** Runs a task on the loop, and returns once that has run what it is handed. */
  void call(Consumer<Runnable> task) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    pending = done;
    if (!closed) {
      loop.execute(
          () -> {
            if (!closed) {
              task.accept(() -> done.complete(true));
            }
          });
      done.join();
    }
  }

  /** Runs a task on the loop, and returns once it has ended. */
  void run(Runnable task) {
    call(
        done -> {
          try {
            task.run();
          } finally {
            done.run();
          }
        });
  }

  boolean isClosed() {
    return closed;
  }

  void close() {
    closed = true;
    pending.complete(false);
  }
}

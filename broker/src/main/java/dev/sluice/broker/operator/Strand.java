package dev.sluice.broker.operator;

import dev.sluice.broker.edge.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks off the loop, one at a time and in order, so that the state which only they touch
 * needs no lock and may wait for a disk. Used on the loop; its owner bounds what it queues.
 */
public final class Strand {
  /** A task, which may use the disk. */
  public interface Work<T> {
    /** Does the work. */
    T run() throws IOException;
  }

  private record Task<T>(Work<T> work, Consumer<T> done) {}

  private final Context context;
  private final Consumer<Throwable> onFailure;
  private final Deque<Task<?>> waiting = new ArrayDeque<>();
  private boolean running;
  private boolean stopped;
  private @Nullable Runnable cleanUp;

  /** Makes a strand. After a task has thrown, {@code onFailure} is told and no other runs. */
  public Strand(Context context, Consumer<Throwable> onFailure) {
    this.context = context;
    this.onFailure = onFailure;
  }

  /** Queues work, whose result {@code done} is handed on the loop unless the strand has closed. */
  public <T> void submit(Work<T> work, Consumer<T> done) {
    if (!stopped) {
      waiting.add(new Task<>(work, done));
      next();
    }
  }

  /** Returns how many tasks are running or waiting. */
  public int backlog() {
    return waiting.size() + (running ? 1 : 0);
  }

  /** Drops the waiting tasks, and once none is running cleans up, off the loop. */
  public void close(Runnable cleanUp) {
    stop();
    this.cleanUp = cleanUp;
    next();
  }

  private void stop() {
    stopped = true;
    waiting.clear();
  }

  private void next() {
    if (running) {
      return;
    } else if (!waiting.isEmpty()) {
      run(waiting.remove());
    } else if (cleanUp != null) {
      context.offload(cleanUp);
      cleanUp = null;
    }
  }

  private <T> void run(Task<T> task) {
    running = true;
    context.offload(
        () -> {
          try {
            return task.work.run();
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
        },
        (result, failure) -> finish(task, result, failure));
  }

  @SuppressWarnings("NullAway") // The result is null only if the work returned null.
  private <T> void finish(Task<T> task, @Nullable T result, @Nullable Throwable failure) {
    running = false;
    boolean wanted = !stopped;
    if (failure != null) {
      stop();
    }
    next();
    if (wanted && failure != null) {
      onFailure.accept(failure.getCause() == null ? failure : failure.getCause());
    } else if (wanted) {
      task.done.accept(result);
    }
  }
}

package dev.sluice.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Starting threads and waiting for them, the same way throughout the SDK. */
final class Threads {
  /** Where the SDK reports what no caller is there to hear. */
  static final System.Logger LOG = System.getLogger(Threads.class.getPackageName());

  private Threads() {}

  static Thread create(String role, boolean daemon, Runnable body) {
    Thread thread = new Thread(body, "sluice-" + role);
    thread.setDaemon(daemon);
    return thread;
  }

  /** Waits for a future, and throws the {@link SluiceException} that it may have failed with. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw SluiceException.interrupted(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SluiceException failure
          ? failure
          : new IllegalStateException(e);
    }
  }

  /** Waits for a future that never fails. It is empty if the time runs out first. */
  static <T> Optional<T> await(CompletableFuture<T> future, Duration limit) {
    try {
      return Optional.of(future.get(NANOSECONDS.convert(limit), NANOSECONDS));
    } catch (InterruptedException e) {
      throw SluiceException.interrupted(e);
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns what remains of a time limit that began at a {@link System#nanoTime}. */
  static Duration remaining(Duration limit, long startNanos) {
    return limit.minusNanos(System.nanoTime() - startNanos);
  }

  /** Returns a time as it reads in a message. */
  static String text(Duration time) {
    return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
  }
}

package dev.sluice.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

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

  /** Returns a time as it reads in a message. */
  static String text(Duration time) {
    return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
  }
}

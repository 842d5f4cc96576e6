package dev.sluice.client;

import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The callback thread, which runs all of the program's code, one call at a time.
 *
 * <p>Cursors are reported by a sweep on a timer. Reporting them at each delivery would cost a visit
 * to every subscription on the lane, matched or not.
 */
final class Dispatcher {
  private static final long SWEEP_NANOS = Duration.ofMillis(100).toNanos();

  /** Code to run, on behalf of a subscription or of none; for an event, or for none. */
  private record Job(@Nullable Handler owner, @Nullable Event event, Runnable code) {}

  private final SharedSession shared;

  // Not a daemon, so that a program whose main method has only subscribed goes on running.
  private final Thread thread = Threads.create("callbacks", false, this::run);

  // Guarded by the shared lock.
  private final Map<Subscriber, Handler> handlers = new LinkedHashMap<>();
  private final Set<Handler> cursorWatchers = new LinkedHashSet<>();
  private final ArrayDeque<Job> jobs = new ArrayDeque<>();
  private @Nullable Handler running;

  // The callback thread's own.
  private final List<CompletableFuture<Void>> idleWaiters = new ArrayList<>();
  private long sweptAtNanos = System.nanoTime();

  Dispatcher(SharedSession shared) {
    this.shared = shared;
  }

  void start() {
    thread.start();
  }

  boolean isCurrentThread() {
    return Thread.currentThread().equals(thread);
  }

  /** Opens a subscription, whose rows go to the sink. It is not yet in force. */
  Handler open(List<String> queries, SubscribeOptions options, Handler.Sink sink) {
    var request = options.request.toBuilder().addAllQueries(queries).build();
    return shared.get(
        () -> {
          shared.requireOpen();
          Subscriber subscriber = shared.session.subscribe(request);
          Handler handler = new Handler(shared, this, subscriber, options, sink);
          handlers.put(subscriber, handler);
          if (options.onCursor != null) {
            cursorWatchers.add(handler);
          }
          return handler;
        });
  }

  List<Handler> handlers() {
    return shared.get(() -> List.copyOf(handlers.values()));
  }

  /** Cancels a subscription. No job of its starts afterwards. */
  void remove(Handler handler) {
    shared.run(
        () -> {
          if (handlers.remove(handler.subscriber()) != null) {
            cursorWatchers.remove(handler);
            shared.session.cancel(handler.subscriber());
            shared.work.signal();
          }
        });
  }

  /** Runs code on the callback thread, ahead of the events that wait. */
  void post(Runnable code) {
    shared.run(
        () -> {
          jobs.add(new Job(null, null, code));
          shared.work.signal();
        });
  }

  /** Returns a future that completes when the callback thread next finds nothing to do. */
  CompletableFuture<Void> idle() {
    CompletableFuture<Void> idle = new CompletableFuture<>();
    post(() -> idleWaiters.add(idle));
    return idle;
  }

  /** Waits a while for a subscription's running callback. Returns whether it has none now. */
  boolean awaitReturn(Handler handler, long nanos) {
    shared.lock();
    try {
      long leftNanos = isCurrentThread() ? 0 : nanos;
      while (running == handler && leftNanos > 0) {
        leftNanos = shared.await(shared.returned, leftNanos);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      shared.unlock();
    }
    return shared.get(() -> running != handler);
  }

  private void run() {
    for (Job job = next(null); job != null; job = next(job)) {
      try {
        job.code().run();
      } catch (Throwable e) {
        Threads.LOG.log(Level.ERROR, "a listener threw an exception", e);
      }
      // A callback's interrupt must not fail the next one's waits.
      Thread.interrupted();
    }
  }

  /** Waits for the next job. There is none once the session and every subscription have ended. */
  private @Nullable Job next(@Nullable Job done) {
    shared.lock();
    try {
      if (done != null && done.event() != null) {
        shared.session.release(done.event());
      }
      running = null;
      shared.returned.signalAll();
      Job job = poll();
      while (job == null && !(shared.hasEnded() && handlers.isEmpty())) {
        try {
          shared.await(shared.work, untilSweepNanos());
        } catch (InterruptedException e) {
          // It was meant for a callback that has returned. Only the peer's end stops this thread.
        }
        job = poll();
      }
      running = job == null ? null : job.owner();
      return job;
    } finally {
      shared.unlock();
    }
  }

  private @Nullable Job poll() {
    if (jobs.isEmpty() && untilSweepNanos() <= 0) {
      cursorWatchers.forEach(watcher -> jobs.add(new Job(watcher, null, watcher::sweep)));
      jobs.add(new Job(null, null, () -> sweptAtNanos = System.nanoTime()));
    }
    for (Job job = jobs.poll(); job != null; job = jobs.poll()) {
      if (job.owner() == null || cursorWatchers.contains(job.owner())) {
        return job;
      }
    }
    Event event = shared.session.take();
    if (event == null) {
      idleWaiters.forEach(idle -> idle.complete(null));
      idleWaiters.clear();
      return null;
    }
    Handler handler = Objects.requireNonNull(handlers.get(event.subscriber()));
    return new Job(handler, event, () -> handler.handle(event));
  }

  private long untilSweepNanos() {
    return cursorWatchers.isEmpty()
        ? Long.MAX_VALUE
        : SWEEP_NANOS - (System.nanoTime() - sweptAtNanos);
  }
}

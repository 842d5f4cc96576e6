package dev.sluice.broker;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** How to undo each step of a broker's start, the latest first. */
final class Teardown {
  private final Deque<Runnable> steps = new ArrayDeque<>();

  void add(Runnable step) {
    steps.push(step);
  }

  /** Starts a pool of threads, whose tasks will end before anything that was added earlier. */
  Executor threads(String name, int count) {
    return threads(name, count, new LinkedBlockingQueue<>());
  }

  /** Starts such a pool, which takes its tasks from this queue. */
  Executor threads(String name, int count, BlockingQueue<Runnable> tasks) {
    ExecutorService pool =
        new ThreadPoolExecutor(
            count,
            count,
            0,
            TimeUnit.SECONDS,
            tasks,
            new DefaultThreadFactory("sluice-" + name, true));
    add(
        () -> {
          pool.shutdown();
          try {
            pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while the " + name + " was busy", e);
          }
        });
    return pool;
  }

  void run() {
    while (!steps.isEmpty()) {
      steps.pop().run();
    }
  }
}

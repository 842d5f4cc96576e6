package dev.sluice.broker;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.net.Network;
import dev.sluice.broker.operator.Scratch;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A broker that runs in this process. Its methods may be called from any thread. */
public final class Broker implements AutoCloseable {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** How to undo each step of starting, the latest first. */
  private final Deque<Runnable> closers;

  private final InetSocketAddress address;
  private final CountDownLatch stopped = new CountDownLatch(1);

  private Broker(InetSocketAddress address, Deque<Runnable> closers) {
    this.address = address;
    this.closers = closers;
  }

  /**
   * Starts a broker, and returns once it takes clients.
   *
   * @throws IOException naming the cause, if its port or its data folder cannot be had
   */
  public static Broker start(BrokerOptions options) throws IOException {
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      return new Broker(start(options, closers), closers);
    } catch (IOException | RuntimeException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  private static InetSocketAddress start(BrokerOptions options, Deque<Runnable> closers)
      throws IOException {
    RocksStore store = RocksStore.open(options.data());
    closers.push(store::close);
    Queue<RocksStore> spilled = new ConcurrentLinkedQueue<>();
    closers.push(() -> spilled.forEach(RocksStore::close));
    Scratch scratch =
        new Scratch(
            () -> {
              RocksStore opened = RocksStore.openScratch(options.data());
              spilled.add(opened);
              return opened;
            });
    Executor writer = threads("log-writer", 1, closers);
    Executor readers = threads("log-reader", CORES, closers);
    Executor workers = threads("worker", CORES, closers);
    Network network = new Network();
    closers.push(network::close);

    SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    Log log = StoredLog.open(store, network.loop(), writer, readers, random);
    Limits limits = Limits.forHeap(Runtime.getRuntime().maxMemory());
    Context context = new Context(network.loop(), workers, random, limits);
    Core core =
        CompletableFuture.supplyAsync(
                () -> new Core(options.name(), context, log, scratch), network.loop())
            .join();
    closers.push(() -> CompletableFuture.runAsync(core::stop, network.loop()).join());

    InetSocketAddress address = network.listen(options.listen(), core::accept);
    network.loop().execute(() -> options.peers().forEach(peer -> core.dial(peer, network)));
    return address;
  }

  private static Executor threads(String name, int count, Deque<Runnable> closers) {
    ExecutorService pool =
        Executors.newFixedThreadPool(count, new DefaultThreadFactory("sluice-" + name, true));
    closers.push(
        () -> {
          pool.shutdown();
          try {
            // The store must not close under a task that uses it.
            pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while the " + name + " was busy", e);
          }
        });
    return pool;
  }

  /** Returns the address that it listens on. */
  public InetSocketAddress address() {
    return address;
  }

  /** Waits until the broker has been closed. */
  public void awaitStop() throws InterruptedException {
    stopped.await();
  }

  /** Closes its connections, finishes its writes, and frees its port and its data folder. */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
    stopped.countDown();
  }
}

package dev.sluice.broker;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.http.HttpDoor;
import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.broker.kafka.KafkaSite;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Rebirth;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.log.rocks.WitnessFile;
import dev.sluice.broker.mqtt.MqttDoor;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.net.Network;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.broker.source.Sources;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Keeper;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.slf4j.LoggerFactory;

/** A broker that runs in this process. Its methods may be called from any thread. */
public final class Broker implements AutoCloseable {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** How to undo each step of starting, the latest first. */
  private final Deque<Runnable> closers;

  private final InetSocketAddress address;
  private final Optional<HttpDoor> http;
  private final List<InetSocketAddress> mqtt;
  private final Executor loop;
  private final CountDownLatch stopped = new CountDownLatch(1);

  private Broker(
      InetSocketAddress address,
      Optional<HttpDoor> http,
      List<InetSocketAddress> mqtt,
      Executor loop,
      Deque<Runnable> closers) {
    this.address = address;
    this.http = http;
    this.mqtt = mqtt;
    this.loop = loop;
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
      return start(options, closers);
    } catch (IOException | RuntimeException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  private static Broker start(BrokerOptions options, Deque<Runnable> closers) throws IOException {
    // SLF4J complains if a second thread logs while it starts.
    LoggerFactory.getILoggerFactory();
    // Netty and RocksDB each take a tenth of a second to load their native code.
    CompletableFuture<Network> starting = CompletableFuture.supplyAsync(Network::new);
    // Closed here only if the store fails. Otherwise it has gone already, before the store.
    closers.push(() -> starting.thenAccept(Network::close).exceptionally(failed -> null).join());
    RocksStore store = RocksStore.open(options.data());
    closers.push(store::close);
    WitnessFile witness = new WitnessFile(options.data());
    closers.push(witness::close);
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
    Network network = starting.join();
    closers.push(network::close);

    SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    OptionalLong given = options.disk().budgetBytes();
    long budget = given.orElse(options.data().toFile().getTotalSpace() / 2);
    Disk disk = new Disk(store, witness, budget, options.disk().syncInterval());
    Log log = store.mending(() -> StoredLog.open(disk, network.loop(), writer, readers, random));
    Records.checkFormat(log);
    Limits limits = Limits.of(Runtime.getRuntime().maxMemory(), maxOpenFiles());
    Context context = new Context(network.loop(), workers, random, limits);
    Credentials credentials = options.credentials();
    if (credentials != null) {
      Keeper keeper =
          new Keeper(credentials, options.siteName(), keys -> network.secure(keys, workers));
      closers.push(keeper::close);
      context.setGate(keeper.gate());
      keeper.start(network.loop(), () -> log.clock().nowNanos());
    }
    BiFunction<Context, Log, Core> cores =
        (own, over) -> new Core(options.siteName(), own, over, scratch, options.joins());
    KafkaOptions kafka = options.kafka();
    KafkaSite site =
        kafka == null
            ? null
            : new KafkaSite(kafka, context, log, options.mqtt().takesMessages(), cores);
    Core core =
        site != null
            ? site.core()
            : CompletableFuture.supplyAsync(() -> cores.apply(context, log), network.loop()).join();
    closers.push(
        () -> {
          CompletableFuture<Boolean> drained = new CompletableFuture<>();
          network.loop().execute(() -> core.stop(() -> drained.complete(true)));
          drained.join();
        });

    if (site != null) {
      closers.push(site::close);
    }
    InetSocketAddress address = network.listen(options.listen(), core::accept);
    if (site != null) {
      site.join(address.getPort(), network);
    }
    Front front = new Front(context, core::accept);
    Optional<HttpDoor> http =
        options.http() == null
            ? Optional.empty()
            : HttpDoor.open(options.http(), network, front, options.data(), List.of());
    http.ifPresent(door -> closers.push(door::close));
    http.ifPresent(door -> network.loop().execute(() -> core.onStatus(door::report)));
    List<InetSocketAddress> mqtt =
        MqttDoor.open(options.mqtt(), network, core.mqtt(), credentials != null);
    Sources sources =
        new Sources(
            options.mqtt().sources(), new Sources.Host(context, log, core.mqtt(), network, mqtt));
    closers.push(sources::close);
    network.loop().execute(() -> core.onStatus(sources::report));
    network.loop().execute(() -> options.peers().forEach(peer -> core.dial(peer, network)));
    return new Broker(address, http, mqtt, network.loop(), closers);
  }

  private static long maxOpenFiles() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            && unix.getMaxFileDescriptorCount() > 0
        ? unix.getMaxFileDescriptorCount()
        : Long.MAX_VALUE;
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

  /**
   * Gives a copy of a data folder an identity of its own, and returns how many readings it keeps:
   * those that arrived from the time of the copy on.
   *
   * @throws IOException naming the cause, if it is no data folder or a broker has it open
   */
  public static long reidentify(Path data, long copiedNanos) throws IOException {
    try (RocksStore store = RocksStore.openExisting(data);
        WitnessFile witness = new WitnessFile(data)) {
      Disk disk = new Disk(store, witness, Long.MAX_VALUE, Duration.ZERO);
      return store.mending(() -> Rebirth.of(disk, copiedNanos, new SecureRandom()));
    }
  }

  /** Returns the address that it listens on. */
  public InetSocketAddress address() {
    return address;
  }

  /** Returns the addresses of its MQTT ports, in the order of its options. */
  public List<InetSocketAddress> mqttAddresses() {
    return mqtt;
  }

  /** Returns its HTTP door, if it has one. */
  public Optional<HttpDoor> http() {
    return http;
  }

  /** Returns a future that is done once the core has got round to it. */
  public Future<?> ping() {
    return CompletableFuture.runAsync(() -> {}, loop);
  }

  /** Waits until the broker has been closed. */
  public void awaitStop() throws InterruptedException {
    stopped.await();
  }

  /** Acknowledges what it has taken, closes its connections, and frees its port and folder. */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
    stopped.countDown();
  }
}

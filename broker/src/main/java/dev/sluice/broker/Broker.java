package dev.sluice.broker;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.http.HttpDoor;
import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.broker.kafka.KafkaSite;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Rebirth;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.log.rocks.WitnessFile;
import dev.sluice.broker.net.Network;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Keeper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import org.slf4j.LoggerFactory;

/** A broker that runs in this process. Its methods may be called from any thread. */
public final class Broker implements AutoCloseable {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final Teardown teardown;
  private final InetSocketAddress address;
  private final Doors doors;
  private final Executor loop;
  private final CountDownLatch stopped = new CountDownLatch(1);

  private Broker(InetSocketAddress address, Doors doors, Executor loop, Teardown teardown) {
    this.address = address;
    this.doors = doors;
    this.loop = loop;
    this.teardown = teardown;
  }

  /**
   * Starts a broker, and returns once it takes clients.
   *
   * @throws IOException naming the cause, if its port or its data folder cannot be had
   */
  public static Broker start(BrokerOptions options) throws IOException {
    Teardown teardown = new Teardown();
    try {
      return start(options, teardown);
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw e;
    }
  }

  private static Broker start(BrokerOptions options, Teardown teardown) throws IOException {
    // SLF4J complains if a second thread logs while it starts.
    LoggerFactory.getILoggerFactory();
    // Netty and RocksDB each take a tenth of a second to load their native code.
    CompletableFuture<Network> starting =
        CompletableFuture.supplyAsync(
            Network::new, task -> new Thread(task, "sluice-start").start());
    // Closed here only if the store fails. Otherwise it has gone already, before the store.
    teardown.add(() -> starting.thenAccept(Network::close).exceptionally(failed -> null).join());
    Storage storage = new Storage(options.data(), options.disk(), CORES, teardown);
    Executor workers = teardown.threads("worker", CORES);
    Network network = starting.join();
    teardown.add(network::close);

    SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
    Log log = storage.openLog(network.loop(), random);
    Limits limits = Limits.of(Runtime.getRuntime().maxMemory(), maxOpenFiles());
    Context context = new Context(network.loop(), workers, random, limits);
    Credentials credentials = options.credentials();
    if (credentials != null) {
      Keeper keeper =
          new Keeper(credentials, options.siteName(), keys -> network.secure(keys, workers));
      teardown.add(keeper::close);
      context.setGate(keeper.gate());
      keeper.start(network.loop(), () -> log.clock().nowNanos());
    }
    BiFunction<Context, Log, Core> cores =
        (own, over) ->
            new Core(
                options.siteName(),
                own,
                over,
                storage.scratch(),
                options.joins(),
                options.mqtt().maxSessionExpirySeconds());
    KafkaOptions kafka = options.kafka();
    KafkaSite site =
        kafka == null
            ? null
            : new KafkaSite(kafka, context, log, options.mqtt().takesMessages(), cores);
    Core core =
        site != null
            ? site.core()
            : CompletableFuture.supplyAsync(() -> cores.apply(context, log), network.loop()).join();
    teardown.add(
        () -> {
          CompletableFuture<Boolean> drained = new CompletableFuture<>();
          network.loop().execute(() -> core.stop(() -> drained.complete(true)));
          drained.join();
        });

    if (site != null) {
      teardown.add(site::close);
    }
    InetSocketAddress address = network.listen(options.listen(), core::accept);
    if (site != null) {
      site.join(address.getPort(), network);
    }
    Doors doors = Doors.open(options, network, context, log, core, teardown);
    network.loop().execute(() -> options.peers().forEach(peer -> core.dial(peer, network)));
    return new Broker(address, doors, network.loop(), teardown);
  }

  private static long maxOpenFiles() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            && unix.getMaxFileDescriptorCount() > 0
        ? unix.getMaxFileDescriptorCount()
        : Long.MAX_VALUE;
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
    return doors.mqtt();
  }

  /** Returns its HTTP door, if it has one. */
  public Optional<HttpDoor> http() {
    return doors.http();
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
    teardown.run();
    stopped.countDown();
  }
}

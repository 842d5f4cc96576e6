package dev.sluice.it;

import dev.sluice.it.Device.Dialect;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share brokers with MQTT doors. Each has a first topic level of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithDevices {
  private final AtomicInteger names = new AtomicInteger();
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  Sandbox sandbox;

  /** This test's first topic level, with its slash. */
  String root = "";

  @BeforeAll
  void openSandbox(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
  }

  @BeforeEach
  void chooseRoot() {
    root = fresh("t") + "/";
  }

  @AfterEach
  void closeDevices() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @AfterAll
  void closeSandbox() {
    sandbox.close();
  }

  /** Describes a broker that takes MQTT on a port, and does not start it. */
  Site site(String name, int mqttPort, String... peers) {
    return sandbox.site(name, peers).with("--mqtt 127.0.0.1:" + mqttPort);
  }

  Device device(Dialect dialect, int port) {
    return closedAfter(dialect.device(port, fresh("device")));
  }

  HiveDevice hive(int port) {
    return closedAfter(new HiveDevice(port, fresh("device"), false));
  }

  HiveDevice connectedHive(int port) {
    HiveDevice device = hive(port);
    device.connect();
    return device;
  }

  /** Does something for each item at once, since Paho sleeps for 0.3 s whenever it connects. */
  static <T, R> List<R> together(Collection<T> items, Function<T, R> task) {
    Executor ownThread = work -> new Thread(work).start();
    List<CompletableFuture<R>> results =
        items.stream()
            .map(item -> CompletableFuture.supplyAsync(() -> task.apply(item), ownThread))
            .toList();
    return results.stream().map(CompletableFuture::join).toList();
  }

  String fresh(String prefix) {
    return prefix + names.incrementAndGet();
  }

  <T extends AutoCloseable> T closedAfter(T resource) {
    opened.push(resource);
    return resource;
  }
}

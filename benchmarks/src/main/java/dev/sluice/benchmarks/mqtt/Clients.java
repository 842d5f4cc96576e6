package dev.sluice.benchmarks.mqtt;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;

/** Serves any number of clients on the caller's thread. */
final class Clients implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  final Selector selector = Selector.open();

  Clients() throws IOException {}

  /** Waits until some can be served, and serves them. */
  void poll() throws IOException {
    if (selector.select(PATIENCE.toMillis()) == 0) {
      throw new IllegalStateException(
          "the broker has fallen silent, with answers or messages owed");
    }
    for (SelectionKey key : selector.selectedKeys()) {
      ((Client) key.attachment()).serve();
    }
    selector.selectedKeys().clear();
  }

  @Override
  public void close() throws IOException {
    for (SelectionKey key : selector.keys()) {
      ((Client) key.attachment()).close();
    }
    selector.close();
  }
}

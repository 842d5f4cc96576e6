package dev.sluice.it.sdk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.edge.Peer;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Real brokers in this process, by name, and peers of theirs. Closing it closes them all. */
final class Sites implements AutoCloseable {
  static final SubscribeOptions STORED = SubscribeOptions.defaults().fromStart().toNow();

  private static final InetAddress HOST = InetAddress.getLoopbackAddress();

  private final Path folder;
  private final Map<String, Broker> brokers = new HashMap<>();
  private final List<ThinPeer> peers = new ArrayList<>();

  Sites(Path folder) {
    this.folder = folder;
  }

  /** Starts a broker that dials the others. One that ran before has its port and its data again. */
  void start(String name, String... others) {
    startOn(name, name, others);
  }

  /** Starts a broker with the data of a folder by another name. */
  void startOn(String data, String name, String... others) {
    InetSocketAddress listen =
        new InetSocketAddress(HOST, brokers.containsKey(name) ? port(name) : 0);
    List<Peer> links =
        Arrays.stream(others).map(to -> new Peer(HOST.getHostAddress(), port(to), 1)).toList();
    try {
      brokers.put(name, Broker.start(new BrokerOptions(name, listen, folder.resolve(data), links)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void stop(String name) {
    brokers.get(name).close();
  }

  ThinPeer connect(String... names) {
    String addresses =
        Arrays.stream(names)
            .map(name -> HOST.getHostName() + ":" + port(name))
            .collect(Collectors.joining(","));
    ThinPeer peer = ThinPeer.connect(addresses, PeerOptions.defaults().onConnection(event -> {}));
    peers.add(peer);
    return peer;
  }

  /** Stores readings whose field "n" runs from one number up to another. */
  static void publish(ThinPeer peer, String stream, long from, long to) {
    try (Publisher publisher = peer.publisher(stream)) {
      LongStream.range(from, to).forEach(n -> publisher.publish(Reading.of("n", n)));
    }
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  /** Waits for a condition. The test's timeout is the limit. */
  static void until(BooleanSupplier condition) {
    try {
      while (!condition.getAsBoolean()) {
        MILLISECONDS.sleep(2);
      }
    } catch (InterruptedException e) {
      throw new AssertionError("the condition never held", e);
    }
  }

  @Override
  public void close() {
    try {
      peers.forEach(ThinPeer::close);
    } finally {
      brokers.values().forEach(Broker::close);
    }
  }

  private int port(String name) {
    return brokers.get(name).address().getPort();
  }
}

package dev.sluice.cli.demo;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.http.HttpOptions;
import dev.sluice.cli.shell.Folders;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.Address;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Brokers in a row on loopback, each with a client. Closing it deletes their data. */
final class Chain implements Closeable {
  private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

  private final Path folder = Files.createTempDirectory("sluice-demo-");
  private final List<String> names = new ArrayList<>();
  private final List<Broker> brokers = new ArrayList<>();
  private final List<ThinPeer> clients = new ArrayList<>();

  Chain() throws IOException {}

  /** Starts a broker on a free port, linked to the one before it. */
  void add(String name) throws IOException {
    List<Peer> peers =
        brokers.isEmpty() ? List.of() : List.of(new Peer(HOST, port(brokers.size() - 1), 1));
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    brokers.add(
        Broker.start(
            new BrokerOptions(name, anyPort, folder.resolve(name), peers)
                .withHttp(new HttpOptions(anyPort))));
    names.add(name);
    clients.add(ThinPeer.connect(address(name)));
  }

  /** Returns whether every broker has a route to every other. */
  boolean isLinked() {
    return clients.stream().allMatch(client -> client.status().getBrokersCount() == names.size());
  }

  ThinPeer at(String name) {
    return clients.get(names.indexOf(name));
  }

  String address(String name) {
    return new Address(HOST, port(names.indexOf(name))).toString();
  }

  /** Returns the address of a broker's console. */
  String console(String name) {
    return "http://"
        + new Address(
            HOST, brokers.get(names.indexOf(name)).http().orElseThrow().address().getPort());
  }

  /** Returns all the bytes that have crossed a link, both ways, as its second end counts them. */
  long bytesBetween(String one, String other) {
    return at(other).status().getLinksList().stream()
        .filter(link -> link.getPeer().equals(one))
        .mapToLong(link -> link.getBytesSent() + link.getBytesReceived())
        .sum();
  }

  @Override
  public void close() throws IOException {
    try {
      clients.forEach(ThinPeer::close);
    } finally {
      for (Broker broker : brokers) {
        broker.close();
      }
      Folders.delete(folder);
    }
  }

  private int port(int index) {
    return brokers.get(index).address().getPort();
  }
}

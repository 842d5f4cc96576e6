package dev.sluice.localkafka;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A KRaft cluster in a folder, each of whose nodes is both a broker and a controller. It gives the
 * commands that format and run a node; the processes are the caller's.
 */
public final class LocalKafka {
  private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

  private final Path folder;
  private final int nodes;
  private final List<Integer> ports;
  private final String clusterId = UUID.randomUUID().toString().replace("-", "").substring(0, 22);

  /**
   * Writes each node's settings.
   *
   * @param settings lines to add to them, in which {@code {spare}} stands for the node's {@link
   *     #spareAddress} and {@code {listeners}} for its usual listeners
   */
  public LocalKafka(Path folder, int nodes, List<String> settings) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.nodes = nodes;
    this.ports = freePorts(3 * nodes);
    Files.writeString(logging(), "handlers=java.util.logging.ConsoleHandler\n.level=WARNING\n");
    String voters =
        IntStream.range(0, nodes).mapToObj(n -> n + "@" + controller(n)).collect(joining(","));
    for (int node = 0; node < nodes; node++) {
      String listeners = "PLAINTEXT://" + address(node) + ",CONTROLLER://" + controller(node);
      List<String> lines =
          new ArrayList<>(
              List.of(
                  "process.roles=broker,controller",
                  "node.id=" + node,
                  "controller.quorum.voters=" + voters,
                  "controller.listener.names=CONTROLLER",
                  "listeners=" + listeners,
                  "log.dirs=" + folder.resolve("node-" + node),
                  "group.initial.rebalance.delay.ms=0",
                  "offsets.topic.num.partitions=1",
                  "offsets.topic.replication.factor=" + nodes,
                  "transaction.state.log.num.partitions=" + nodes,
                  "transaction.state.log.replication.factor=" + nodes,
                  "transaction.state.log.min.isr=" + (nodes / 2 + 1)));
      for (String line : settings) {
        lines.add(line.replace("{listeners}", listeners).replace("{spare}", spareAddress(node)));
      }
      Files.write(config(node), lines);
    }
  }

  /** Returns ports of loopback that nothing listens on, no two the same. */
  private static List<Integer> freePorts(int count) throws IOException {
    if (count == 0) {
      return new ArrayList<>();
    }
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Integer> ports = freePorts(count - 1);
      ports.add(socket.getLocalPort());
      return ports;
    }
  }

  /** Returns where clients reach the cluster. */
  public String servers() {
    return IntStream.range(0, nodes).mapToObj(this::address).collect(joining(","));
  }

  /** Returns the port on which a node takes clients. */
  public int port(int node) {
    return ports.get(node);
  }

  /** Returns a free address, for one more listener of a node. */
  public String spareAddress(int node) {
    return HOST + ":" + ports.get(2 * nodes + node);
  }

  /** Returns the command that prepares a node's folder, and ends. */
  public ProcessBuilder format(int node) {
    return java(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
        "kafka.tools.StorageTool",
        "format",
        "--cluster-id=" + clusterId,
        "--config=" + config(node));
  }

  /** Returns the command that runs a node, in a JVM with these flags. */
  public ProcessBuilder serve(int node, List<String> flags) {
    return java(flags, "kafka.Kafka", config(node).toString());
  }

  private ProcessBuilder java(List<String> flags, String... mainAndArguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.add("-Djava.util.logging.config.file=" + logging());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(mainAndArguments));
    return new ProcessBuilder(command);
  }

  private String address(int node) {
    return HOST + ":" + port(node);
  }

  private String controller(int node) {
    return HOST + ":" + ports.get(nodes + node);
  }

  private Path config(int node) {
    return folder.resolve("node-" + node + ".properties");
  }

  private Path logging() {
    return folder.resolve("logging.properties");
  }
}

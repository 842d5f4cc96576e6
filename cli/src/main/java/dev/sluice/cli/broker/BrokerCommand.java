package dev.sluice.cli.broker;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.DiskOptions;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.cli.logs.Logs;
import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.StopSignals;
import dev.sluice.proto.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice broker}. */
@Command(
    name = "broker",
    abbreviateSynopsis = true,
    description = "Run a broker, until SIGINT or SIGTERM.",
    footer = {
      "",
      "Each option is also a variable, as SLUICE_LISTEN, and a line of the --config",
      "file, as 'listen = 127.0.0.1:7400'. A flag wins over a variable, and a variable",
      "over the file.",
      "",
      "Examples:",
      "  sluice broker",
      "  sluice broker --name ship --listen 127.0.0.1:7401 --data ship-data \\",
      "    --peer '127.0.0.1:7400?cost=10'"
    })
public final class BrokerCommand implements Callable<Integer> {
  @Option(
      names = "--name",
      paramLabel = "NAME",
      converter = Converters.Name.class,
      description =
          "Its name, unique in the network (default: its certificate's, else this host's).")
  private @Nullable String name;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      converter = Converters.Listen.class,
      description =
          "Where clients and other brokers reach it (default: "
              + BrokerOption.DEFAULT_ADDRESS
              + "). Port 0 takes a free one.")
  private Address listen = Address.toListenOn(BrokerOption.DEFAULT_ADDRESS);

  @Option(
      names = "--data",
      paramLabel = "DIR",
      converter = Converters.Folder.class,
      description = "The folder for its readings, made if need be (default: sluice-data).")
  private Path data = Path.of("sluice-data");

  @Option(
      names = "--peer",
      paramLabel = "HOST:PORT",
      split = ",",
      converter = Converters.Link.class,
      description =
          "A broker to keep a link to; may be repeated. Add ?cost=N to steer routes away from a"
              + " dear link (default: 1), and &rate=64kbit or &budget=500MB/month to cap it.")
  private List<Peer> peers = new ArrayList<>();

  @Option(
      names = "--disk-budget",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description =
          "What readings may take, such as 20GB; past it the oldest go (default: half the disk).")
  private @Nullable Long diskBudget;

  @Option(
      names = "--sync-interval",
      paramLabel = "TIME",
      converter = Converters.Interval.class,
      description =
          "The least time between fsyncs, such as 500ms or 5s, to spare an SD card. Acknowledgements wait for it (default: 0).")
  private Duration syncInterval = Duration.ZERO;

  @Mixin private HttpFlags http = new HttpFlags();

  @Mixin private MqttFlags mqtt = new MqttFlags();

  @Option(
      names = "--join-method",
      paramLabel = "METHOD",
      converter = Converters.JoinMethod.class,
      description =
          "How its subscribers' joins are served, for comparison: traditional, parent, direct or"
              + " auto (the default, which takes the cheapest).")
  private JoinOptions.Method joinMethod = JoinOptions.DEFAULT.method();

  @Option(
      names = "--join-vectors",
      paramLabel = "KIND",
      converter = Converters.JoinVectors.class,
      description = "Their Bloom vectors: tuned (the default) or paper (8 bits a key, 3 hashes).")
  private JoinOptions.Vectors joinVectors = JoinOptions.DEFAULT.vectors();

  @Option(
      names = "--join-vectors-to-edges",
      arity = "1",
      paramLabel = "on|off",
      converter = Converters.Switch.class,
      description =
          "Off by default. Lets those joins send an edge Bloom vectors of another site's keys. It saves bytes, but the edge can test which keys that site has seen.")
  private boolean joinVectorsToEdges;

  @Mixin private WatchFlags watch = new WatchFlags();

  @Mixin private KafkaFlags kafka = new KafkaFlags();

  @Mixin private TrustFlags trust = new TrustFlags();

  @Option(names = "--config", paramLabel = "FILE", description = "A file of 'key = value' lines.")
  private @Nullable Path config;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  private CommandSpec spec;

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public BrokerCommand(Console console) {
    this.console = console;
  }

  @Override
  @SuppressWarnings("try") // The heartbeat and the signals need only to be closed.
  public Integer call() throws IOException, InterruptedException {
    BrokerOptions options = options();
    Logs.start(console, watch.logLevel);
    try (Broker broker = Broker.start(options);
        Heartbeat heartbeat =
            watch.heartbeat == null ? null : new Heartbeat(watch.heartbeat, broker);
        StopSignals unused = StopSignals.onStop(broker::close)) {
      Address address = new Address(listen.host(), broker.address().getPort());
      console.println("broker " + options.name() + " is ready on " + address);
      Logger log = LoggerFactory.getLogger(BrokerCommand.class);
      log.info(
          "Started '{}' on {}, with its data in {}: {}, Java {}",
          options.name(),
          address,
          options.data().toAbsolutePath(),
          spec.root().version()[0],
          Runtime.version());
      broker.awaitStop();
      log.info("Stopped, with all that it acknowledged on disk");
    }
    return Exit.OK;
  }

  /** Returns the options, from wherever each was set. */
  BrokerOptions options() {
    new Settings(spec).fill(console.environment(), config);
    InetSocketAddress resolved = resolve(listen);
    try {
      OptionalLong budget = diskBudget == null ? OptionalLong.empty() : OptionalLong.of(diskBudget);
      return new BrokerOptions(
          name != null ? name : trust.name().orElse(System.getProperty("sluice.host", "sluice")),
          resolved,
          data,
          trust.credentials(),
          peers,
          http.options(),
          mqtt.options(trust.credentials() != null, console.environment()),
          new DiskOptions(budget, syncInterval),
          new JoinOptions(joinMethod, joinVectors, joinVectorsToEdges),
          kafka.options(listen, resolved, console));
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput(String.valueOf(e.getMessage()));
    }
  }

  /** Looks up an address to listen on. */
  static InetSocketAddress resolve(Address listen) {
    InetSocketAddress resolved = new InetSocketAddress(listen.host(), listen.port());
    if (resolved.isUnresolved()) {
      throw CommandFailure.badInput("cannot listen on " + listen.host() + ": no such host");
    }
    return resolved;
  }
}

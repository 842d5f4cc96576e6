package dev.sluice.cli.broker;

import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.TextFile;
import dev.sluice.proto.Address;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a broker one of a site's several, over Kafka. */
final class KafkaFlags {
  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      split = ",",
      converter = Server.class,
      description = "Keep readings in this Kafka, as one of the brokers of --site.")
  private List<Address> servers = new ArrayList<>();

  @Option(
      names = "--site",
      paramLabel = "NAME",
      converter = Converters.Name.class,
      description = "With --kafka: the name by which the network knows all the site's brokers.")
  private @Nullable String site;

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      converter = Converters.Folder.class,
      description = "A properties file for Kafka's clients, as for TLS or SASL.")
  private @Nullable Path settings;

  @Option(
      names = "--kafka-partitions",
      paramLabel = "N",
      converter = Count.class,
      description =
          "How many shares a new site's work has, for good (default: "
              + KafkaOptions.DEFAULT_PARTITIONS
              + ").")
  private @Nullable Integer partitions;

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      converter = Server.class,
      description =
          "Where the site's other brokers dial this one (default: --listen, with this host's name"
              + " for 0.0.0.0).")
  private @Nullable Address advertised;

  /**
   * Returns null for a broker that stands alone.
   *
   * @throws IllegalArgumentException if the options do not go together
   */
  @Nullable KafkaOptions options(Address listen, InetSocketAddress resolved, Console console) {
    if (servers.isEmpty()) {
      if (site != null || settings != null || partitions != null || advertised != null) {
        throw new IllegalArgumentException(
            "--site, --advertise, --kafka-config and --kafka-partitions need --kafka HOST:PORT");
      }
      return null;
    } else if (site == null) {
      throw new IllegalArgumentException("--kafka needs --site NAME, the same at each broker");
    }
    String host =
        resolved.getAddress().isAnyLocalAddress()
            ? System.getProperty("sluice.host", "localhost")
            : listen.host();
    KafkaOptions options =
        new KafkaOptions(
            servers,
            site,
            partitions == null ? OptionalInt.empty() : OptionalInt.of(partitions),
            advertised == null ? new Address(host, listen.port()) : advertised,
            settings == null ? Map.of() : read(settings));
    for (String key : options.ignoredSettings()) {
      console.tell("warning: " + settings + ": '" + key + "' is ignored, since Sluice sets it");
    }
    return options;
  }

  private static Map<String, String> read(Path file) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(String.join("\n", TextFile.lines(file))));
    } catch (IOException | IllegalArgumentException e) {
      throw CommandFailure.badInput(file + ": " + e.getMessage());
    }
    return properties.stringPropertyNames().stream()
        .collect(Collectors.toMap(key -> key, properties::getProperty));
  }

  static final class Server extends Converters.Converter<Address> {
    @Override
    Address parse(String text) {
      return Address.toDial(text);
    }
  }

  static final class Count extends Converters.Converter<Integer> {
    @Override
    Integer parse(String text) {
      if (!text.matches("\\d{1,9}")) {
        throw new IllegalArgumentException("'" + text + "' is not a whole number");
      }
      return Integer.valueOf(text);
    }
  }
}

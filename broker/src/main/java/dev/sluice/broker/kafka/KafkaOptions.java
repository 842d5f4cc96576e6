package dev.sluice.broker.kafka;

import dev.sluice.proto.Address;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * How a broker joins a site over Kafka.
 *
 * @param servers some of Kafka's nodes
 * @param site what the network calls the site
 * @param partitions how many the site has, if it is to be founded; if given, an existing site must
 *     have as many
 * @param advertised where the site's other brokers dial this one; port 0 is the one it listens on
 * @param settings for Kafka's clients, as its documentation names them
 */
public record KafkaOptions(
    List<Address> servers,
    String site,
    OptionalInt partitions,
    Address advertised,
    Map<String, String> settings) {
  /** Shared evenly by 1, 2, 4 or 8 brokers. */
  public static final int DEFAULT_PARTITIONS = 8;

  private static final int MAX_PARTITIONS = 64;
  private static final Pattern SITE = Pattern.compile("[A-Za-z0-9._-]{1,64}");

  /** The site's promises rest on these. */
  private static final List<String> FIXED_SETTINGS =
      List.of(
          "acks",
          "allow.auto.create.topics",
          "auto.offset.reset",
          "enable.auto.commit",
          "enable.idempotence",
          "isolation.level",
          "transactional.id");

  /** Checks the name, the number and the settings. */
  public KafkaOptions {
    int count = partitions.orElse(DEFAULT_PARTITIONS);
    if (!SITE.matcher(site).matches()) {
      throw new IllegalArgumentException(
          "a site's name has 1 to 64 letters, digits, dots, hyphens or underscores, since it names"
              + " Kafka's topics");
    } else if (count < 1 || count > MAX_PARTITIONS) {
      throw new IllegalArgumentException("a site has 1 to " + MAX_PARTITIONS + " partitions");
    }
    servers = List.copyOf(servers);
    settings = Map.copyOf(settings);
  }

  /** Returns the given settings that are overridden, since the site's promises rest on them. */
  public List<String> ignoredSettings() {
    return FIXED_SETTINGS.stream().filter(settings::containsKey).toList();
  }

  /** Leaves out the settings, which may hold passwords. */
  @Override
  public String toString() {
    return "site " + site + " over Kafka at " + servers;
  }
}

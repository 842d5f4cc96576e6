package dev.sluice.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.log.StoredLog;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What is fixed when a site is founded. It is the first record of a topic of its own, so brokers
 * that found a site at the same moment agree on one.
 *
 * @param replicas three, or as many nodes as Kafka had. A node that is down later must not lower it
 */
record Charter(int partitions, int replicas) {
  /** The version of how this build lays a site out in Kafka, and the newest that it reads. */
  static final int FORMAT_VERSION = 1;

  static final int WANTED_REPLICAS = 3;

  private static final Pattern FORM =
      Pattern.compile("format=(\\d{1,9}) log=(\\d{1,9}) partitions=(\\d{1,9}) replicas=(\\d).*");

  /**
   * Returns a site's charter. If it has none, this one is proposed.
   *
   * @throws IOException if the site is one that this build cannot read
   */
  Charter establish(Cluster cluster) throws IOException {
    TopicPartition place = new TopicPartition(cluster.names.charter(), 0);
    new Topics(cluster, new Charter(1, replicas)).ensure(place.topic());
    Optional<String> first = readFirst(cluster, place);
    if (first.isEmpty()) {
      propose(cluster, place);
      first = readFirst(cluster, place);
    }
    Matcher parts = FORM.matcher(first.orElseThrow(() -> new TimeoutException("no charter yet")));
    if (!parts.matches()) {
      throw new IOException("Kafka's topic '" + place.topic() + "' was not written by Sluice");
    } else if (Integer.parseInt(parts.group(1)) > FORMAT_VERSION
        || Integer.parseInt(parts.group(2)) > StoredLog.FORMAT_VERSION) {
      throw new IOException(
          "the site '%s' was made by a newer Sluice (format %s.%s); upgrade this broker"
              .formatted(cluster.names.site(), parts.group(1), parts.group(2)));
    }
    return new Charter(Integer.parseInt(parts.group(3)), Integer.parseInt(parts.group(4)));
  }

  private static Optional<String> readFirst(Cluster cluster, TopicPartition place) {
    return cluster.fetching(
        fetcher -> {
          Fetcher.Bounds bounds = fetcher.bounds(place);
          return bounds.first() == bounds.end()
              ? Optional.empty()
              : fetcher.fetch(place, bounds.first(), bounds.end()).records().stream()
                  .findFirst()
                  .map(record -> record.value() == null ? "" : new String(record.value(), UTF_8));
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // What counts is what is read back.
  private void propose(Cluster cluster, TopicPartition place) {
    String text =
        "format="
            + FORMAT_VERSION
            + " log="
            + StoredLog.FORMAT_VERSION
            + " partitions="
            + partitions
            + " replicas="
            + replicas;
    Producer<byte[], byte[]> producer = cluster.producer(Map.of());
    try {
      producer.send(new ProducerRecord<>(place.topic(), 0, null, text.getBytes(UTF_8)));
    } finally {
      producer.close(Duration.ofSeconds(5));
    }
  }
}

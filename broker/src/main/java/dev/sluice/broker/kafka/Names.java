package dev.sluice.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.HexFormat;

/** What a site's topics, group and transactions are called. One prefixed ACL covers them all. */
record Names(String site) {
  private static final int MAX_STREAM_CHARS = 100;

  String group() {
    return "sluice-" + site;
  }

  String transactionalId(int partition) {
    return group() + "-" + partition;
  }

  String charter() {
    return group() + "-charter";
  }

  String state() {
    return group() + "-state";
  }

  /**
   * Kafka takes few characters, and confuses dots with underscores, so a hash tells names apart.
   */
  String topicOf(String stream) {
    String plain = stream.replaceAll("[^A-Za-z0-9_-]", "_");
    return "%s-%s-%s"
        .formatted(
            group(),
            plain.substring(0, Math.min(plain.length(), MAX_STREAM_CHARS)),
            HexFormat.of().toHexDigits(hash(site + "/" + stream)));
  }

  /** Returns a hash that is the same in every build. */
  static long hash(String text) {
    return Hashing.xxh3_64().hashBytesToLong(text.getBytes(UTF_8));
  }
}

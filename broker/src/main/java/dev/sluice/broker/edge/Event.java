package dev.sluice.broker.edge;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Something that an operator should know. {@link Context#report} puts it in the broker's own log
 * and in the stream {@code _events}.
 *
 * @param subject what it is about, such as a neighbour or a stream
 * @param message one sentence that can be read by itself
 * @param details further fields of its reading
 */
public record Event(Kind kind, String subject, String message, Map<String, Object> details) {
  /**
   * What happened. Kinds that tell of one state, such as a link's, share a topic: they keep their
   * order, and when they come too fast it is the latest that is kept.
   */
  public enum Kind {
    LINK_UP("link", false),
    LINK_DOWN("link", true),
    LINK_REFUSED("refusal", true),
    RANGE_EXPIRED("expiry", false),
    RANGE_LOST("loss", true),
    DISK_WARNING("disk", true),
    DISK_RECOVERED("disk", false),
    BUDGET_WARNING("budget", true),
    BUDGET_RENEWED("budget", false),
    CLOCK_WARNING("clock", true),
    CLOCK_CORRECTED("clock", false),
    CERTIFICATE_WARNING("certificate", true),
    CERTIFICATE_REVOKED("revocation", true),
    EDGE_OVERSTEPPED("overstep", true),
    EDGE_UNRESPONSIVE("silence", true),
    KAFKA_WARNING("kafka", true),
    KAFKA_RECOVERED("kafka", false),
    TOPIC_WARNING("topic", true),
    PARTITION_TAKEN("partition", false),
    PARTITION_LEFT("partition", false),
    SOURCE_UP("source", false),
    SOURCE_DOWN("source", true),
    SOURCE_REFUSED("source", true),
    SOURCE_SKIPPED("skip", true),
    STREAM_CREATED("stream", false),
    STREAM_DROPPED("stream", false),
    DEFINITION_IGNORED("stream", true),
    BROKER_FORGOTTEN("broker", false),
    BROKER_RETURNED("broker", false),
    SUBSCRIPTION_CANCELLED("subscription", false);

    private final String topic;
    private final boolean warning;

    Kind(String topic, boolean warning) {
      this.topic = topic;
      this.warning = warning;
    }

    public String topic() {
      return topic;
    }

    public boolean isWarning() {
      return warning;
    }
  }

  /** Makes an event with no details. */
  public Event(Kind kind, String subject, String message) {
    this(kind, subject, message, Map.of());
  }

  /** Returns the event with one more detail: text, a number, a boolean or an instant. */
  public Event with(String name, Object value) {
    Map<String, Object> more = new LinkedHashMap<>(details);
    more.put(name, value);
    return new Event(kind, subject, message, Collections.unmodifiableMap(more));
  }
}

package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.predicate.topic.TopicFilter;

/** What a shared subscription is known by: {@code $share/name/filter}. */
public record Share(String name, TopicFilter filter) {
  private static final String PREFIX = "$share/";

  /** Returns whether a subscription's text asks for sharing. */
  public static boolean isShared(String text) {
    return text.startsWith(PREFIX);
  }

  /** Returns the text without the prefix and the name, if it has them. */
  public static String filterOf(String text) {
    int slash = text.indexOf('/', PREFIX.length());
    return !isShared(text) ? text : slash < 0 ? "" : text.substring(slash + 1);
  }

  /**
   * Reads a text that {@link #isShared}, and whose filter is well-formed.
   *
   * @throws Violation if its name is not [MQTT-4.8.2-1, MQTT-4.8.2-2]
   */
  public static Share of(String text) {
    String name = text.substring(PREFIX.length(), text.indexOf('/', PREFIX.length()));
    if (TopicFilter.topicFault(name).isPresent()) {
      throw Violation.malformed("a share's name is not empty, and has no + or #");
    }
    return new Share(name, TopicFilter.of(filterOf(text)));
  }

  @Override
  public String toString() {
    return PREFIX + name + "/" + filter;
  }
}

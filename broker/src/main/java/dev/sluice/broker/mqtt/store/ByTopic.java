package dev.sluice.broker.mqtt.store;

import dev.sluice.predicate.topic.TopicFilter;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A value for each of some topics, in the order of the topics. So whoever reads many can stop after
 * any and go on later, holding nothing but that topic.
 */
final class ByTopic<V> {
  private static final char AFTER_SLASH = '/' + 1;

  private final NavigableMap<String, V> values = new TreeMap<>();

  @Nullable V get(String topic) {
    return values.get(topic);
  }

  /** Returns the value that it replaces. */
  @Nullable V put(String topic, V value) {
    return values.put(topic, value);
  }

  @Nullable V remove(String topic) {
    return values.remove(topic);
  }

  Collection<V> values() {
    return values.values();
  }

  /** Returns the first wanted value that a filter matches, after a topic or from the start. */
  @Nullable V next(TopicFilter filter, @Nullable String afterTopic, Predicate<V> wanted) {
    Map.Entry<String, V> entry =
        afterTopic == null ? values.firstEntry() : values.higherEntry(afterTopic);
    while (entry != null && !(filter.matches(entry.getKey()) && wanted.test(entry.getValue()))) {
      entry = nextCandidate(filter, entry.getKey());
    }
    return entry == null ? null : entry.getValue();
  }

  /**
   * Seeks past the topics that share this one's reason not to match, as a tree would prune them.
   */
  private Map.@Nullable Entry<String, V> nextCandidate(TopicFilter filter, String topic) {
    int start = 0;
    for (String level : filter.levels()) {
      if (start > topic.length() || level.equals(TopicFilter.ANY_LEVELS)) {
        return values.higherEntry(topic);
      }
      int slash = topic.indexOf('/', start);
      int end = slash < 0 ? topic.length() : slash;
      if (!level.equals(TopicFilter.ONE_LEVEL) && !level.equals(topic.substring(start, end))) {
        String wanted = topic.substring(0, start) + level;
        if (topic.compareTo(wanted + '/') < 0) {
          return values.ceilingEntry(topic.compareTo(wanted) < 0 ? wanted : wanted + '/');
        }
        break;
      }
      start = end + 1;
    }
    if (start > topic.length()) {
      return values.higherEntry(topic);
    }
    // Nothing more under the levels so far can match.
    return start == 0 ? null : values.ceilingEntry(topic.substring(0, start - 1) + AFTER_SLASH);
  }
}

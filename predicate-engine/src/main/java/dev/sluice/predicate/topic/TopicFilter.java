package dev.sluice.predicate.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A set of topics, by section 4.7 of MQTT 3.1.1 and 5. A slash parts levels, which may be empty.
 * {@code +} stands for one level, and a last {@code #} for any number, none included. A filter that
 * starts with a wildcard matches no topic that starts with {@code $}. Immutable.
 */
public final class TopicFilter {
  /** The level that stands for any one. */
  public static final String ONE_LEVEL = "+";

  /** The last level, which stands for any number. */
  public static final String ANY_LEVELS = "#";

  /** Every topic that does not start with {@code $}. */
  public static final TopicFilter ALL = new TopicFilter(ANY_LEVELS);

  private static final int MAX_BYTES = 65_535;

  private final String text;
  private final List<String> levels;

  private TopicFilter(String text) {
    this.text = text;
    this.levels = List.of(text.split("/", -1));
  }

  /**
   * Reads a filter.
   *
   * @throws IllegalArgumentException with the {@link #fault}, if it has one
   */
  public static TopicFilter of(String text) {
    Optional<String> fault = fault(text);
    if (fault.isPresent()) {
      throw new IllegalArgumentException(fault.get());
    }
    return new TopicFilter(text);
  }

  /** Returns why a text is no filter, if it is none. */
  public static Optional<String> fault(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean startsLevel = i == 0 || text.charAt(i - 1) == '/';
      boolean isLast = i == text.length() - 1;
      if (c == '#' && !(startsLevel && isLast)) {
        return Optional.of("in a topic filter, # is a whole level, and the last, as in 'tele/#'");
      } else if (c == '+' && !(startsLevel && (isLast || text.charAt(i + 1) == '/'))) {
        return Optional.of("in a topic filter, + is a whole level, as in 'tele/+/SENSOR'");
      }
    }
    return textFault(text, "a topic filter");
  }

  /** Returns why a message cannot have this topic, if it cannot. */
  public static Optional<String> topicFault(String topic) {
    return hasWildcard(topic) ? Optional.of("a topic has no + or #") : textFault(topic, "a topic");
  }

  private static Optional<String> textFault(String text, String what) {
    if (text.isEmpty()) {
      return Optional.of(what + " cannot be empty");
    } else if (text.indexOf('\0') >= 0) {
      return Optional.of(what + " has no U+0000");
    } else if (text.length() > MAX_BYTES / 3 && text.getBytes(UTF_8).length > MAX_BYTES) {
      return Optional.of(what + " has at most " + MAX_BYTES + " bytes");
    }
    return Optional.empty();
  }

  private static boolean hasWildcard(String text) {
    return text.indexOf('+') >= 0 || text.indexOf('#') >= 0;
  }

  /** Returns a topic's level, where the first is 1; null if it has fewer. */
  public static @Nullable String level(String topic, int position) {
    int start = 0;
    for (int i = 1; i < position && start <= topic.length(); i++) {
      start = endOfLevel(topic, start) + 1;
    }
    return start > topic.length() ? null : topic.substring(start, endOfLevel(topic, start));
  }

  static int endOfLevel(String topic, int start) {
    int slash = topic.indexOf('/', start);
    return slash < 0 ? topic.length() : slash;
  }

  /** Returns whether a topic, or its first level, is one that no leading wildcard matches. */
  static boolean isSystem(String topic) {
    return topic.startsWith("$");
  }

  /** Returns whether a filter's level is {@link #ONE_LEVEL} or {@link #ANY_LEVELS}. */
  public static boolean isWildcard(String level) {
    return level.equals(ONE_LEVEL) || level.equals(ANY_LEVELS);
  }

  /** Returns the levels, of which there is at least one. */
  public List<String> levels() {
    return levels;
  }

  /** Returns whether it has no wildcard, and so matches only the topic that is spelled like it. */
  public boolean isExact() {
    return !hasWildcard(text);
  }

  /** Returns whether it matches a topic. Allocates nothing. */
  public boolean matches(String topic) {
    if (isSystem(topic) && isWildcard(levels.get(0))) {
      return false;
    }
    int start = 0;
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (level.equals(ANY_LEVELS)) {
        return true;
      } else if (start > topic.length()) {
        return false;
      }
      int end = endOfLevel(topic, start);
      if (!level.equals(ONE_LEVEL)
          && !(level.length() == end - start && topic.startsWith(level, start))) {
        return false;
      }
      start = end + 1;
    }
    return start > topic.length();
  }

  /** Returns whether it matches every topic that another filter does. */
  public boolean contains(TopicFilter other) {
    if (isSystem(other.text) && isWildcard(levels.get(0))) {
      return false;
    }
    List<String> theirs = other.levelsOfNoEmptyTopic();
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (level.equals(ANY_LEVELS)) {
        return true;
      } else if (i == theirs.size()
          || theirs.get(i).equals(ANY_LEVELS)
          || !(level.equals(ONE_LEVEL) || level.equals(theirs.get(i)))) {
        return false;
      }
    }
    return levels.size() == theirs.size();
  }

  /** No topic is empty, so in two filters the # stands for one level at least. */
  private List<String> levelsOfNoEmptyTopic() {
    if (!text.equals("#") && !text.equals("/#")) {
      return levels;
    }
    List<String> longer = new ArrayList<>(levels);
    longer.add(levels.size() - 1, ONE_LEVEL);
    return longer;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TopicFilter filter && text.equals(filter.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Returns the filter as it was written. */
  @Override
  public String toString() {
    return text;
  }
}

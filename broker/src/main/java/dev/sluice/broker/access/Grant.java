package dev.sluice.broker.access;

import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.readings.Envelope;
import java.util.Locale;

/** Leave to do one thing with the streams or topics of one pattern. */
public record Grant(Action action, Target target, String pattern) {
  /** All that can be done, with every stream and topic and with the network itself. */
  public static final Grant ADMIN = new Grant(Action.ADMINISTER, Target.EVERYTHING, "*");

  private static final int MAX_PATTERN_CHARS = 1024;

  /** What is allowed. None implies another. */
  public enum Action {
    PUBLISH,
    SUBSCRIBE,
    /** To define and drop. */
    ADMINISTER
  }

  /** What the pattern names. */
  public enum Target {
    /** Streams. A {@code *} stands for any text, but not for a leading {@code _}. */
    STREAM,
    /** Topics, by an MQTT filter. */
    TOPIC,
    /** See {@link #ADMIN}. */
    EVERYTHING
  }

  /** Checks the pattern, and throws {@link IllegalArgumentException} if it is bad. */
  public Grant {
    if (pattern.isBlank()
        || pattern.length() > MAX_PATTERN_CHARS
        || pattern.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "a pattern has 1 to " + MAX_PATTERN_CHARS + " characters, and no control characters");
    } else if (target == Target.TOPIC) {
      var unused = TopicFilter.of(pattern);
    }
  }

  /**
   * Reads a pattern as people write it: of topics if it has {@code /}, {@code +} or {@code #}, else
   * of streams, unless it starts with {@code topic:} or {@code stream:}.
   */
  public static Grant of(Action action, String text) {
    for (Target target : new Target[] {Target.STREAM, Target.TOPIC}) {
      if (text.startsWith(word(target) + ":")) {
        return new Grant(action, target, text.substring(word(target).length() + 1));
      }
    }
    boolean topic = text.chars().anyMatch(c -> c == '/' || c == '+' || c == '#');
    return new Grant(action, topic ? Target.TOPIC : Target.STREAM, text);
  }

  /** Reads what {@link #toString} wrote. */
  public static Grant parse(String text) {
    for (Action action : Action.values()) {
      if (text.startsWith(word(action) + ":")) {
        return of(action, text.substring(word(action).length() + 1));
      }
    }
    if (text.equals("admin")) {
      return ADMIN;
    }
    throw new IllegalArgumentException("'" + text + "' is not a grant");
  }

  boolean matchesStream(String stream) {
    if (target != Target.STREAM
        || stream.startsWith(Envelope.TOPICS_STREAM)
        || (stream.startsWith("_") && !pattern.startsWith("_"))) {
      return false;
    } else if (pattern.indexOf('*') < 0) {
      return pattern.equals(stream);
    }
    String[] parts = pattern.split("\\*", -1);
    int at = stream.startsWith(parts[0]) ? parts[0].length() : -1;
    for (int i = 1; i < parts.length - 1 && at >= 0; i++) {
      int found = stream.indexOf(parts[i], at);
      at = found < 0 ? -1 : found + parts[i].length();
    }
    String last = parts[parts.length - 1];
    return at >= 0 && stream.length() - at >= last.length() && stream.endsWith(last);
  }

  /** Returns the grant as it is stored and listed, such as {@code publish:topic:tele/#}. */
  @Override
  public String toString() {
    return target == Target.EVERYTHING
        ? "admin"
        : word(action) + ":" + word(target) + ":" + pattern;
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}

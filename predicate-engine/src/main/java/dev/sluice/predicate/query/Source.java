package dev.sluice.predicate.query;

import dev.sluice.predicate.query.Expr.Compare;
import dev.sluice.predicate.query.Expr.IsNull;
import dev.sluice.predicate.query.Expr.Like;
import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.Not;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.readings.Envelope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a query reads, or a statement speaks of: a stream, or those MQTT messages whose topics match
 * a filter.
 *
 * @param stream with a filter, {@link Envelope#TOPICS_STREAM}
 */
public record Source(String stream, @Nullable TopicFilter topics) {
  static final String FILTER_PREFIX = Envelope.TOPICS_STREAM + "/";

  /** Returns a whole stream. */
  public static Source of(String stream) {
    return new Source(stream, null);
  }

  /** Returns the messages on some topics. */
  public static Source of(TopicFilter topics) {
    return new Source(Envelope.TOPICS_STREAM, topics);
  }

  /** Returns the source that has this {@link #name}. */
  public static Source named(String name) {
    if (name.equals(Envelope.TOPICS_STREAM)) {
      return of(TopicFilter.ALL);
    }
    String filter = name.startsWith(FILTER_PREFIX) ? name.substring(FILTER_PREFIX.length()) : "";
    return TopicFilter.fault(filter).isEmpty() ? of(TopicFilter.of(filter)) : of(name);
  }

  /**
   * Returns the name that the catalog knows it by. A filter's is one that no stream may have, and
   * {@code '#'} stands for the log of all messages.
   */
  public String name() {
    return topics == null || topics.equals(TopicFilter.ALL) ? stream : FILTER_PREFIX + topics;
  }

  /** Returns it as it follows FROM. */
  public String sql() {
    return topics != null ? Quoting.text(topics.toString()) : Quoting.name(name());
  }

  /** Returns whether its readings are MQTT messages. */
  public boolean hasTopics() {
    return stream.equals(Envelope.TOPICS_STREAM);
  }

  /**
   * Returns what picks it out of its stream. A filter is one box, with a side for each level, so
   * covers and the subscription index treat topics as they do any field: {@code a/b} lies inside
   * {@code a/#}.
   */
  public Expr condition() {
    if (topics == null) {
      return Expr.TRUE;
    }
    List<Expr> tests = new ArrayList<>();
    if (topics.isExact()) {
      // The levels imply it, but it is one key for the index, and stays exact when boxes merge.
      tests.add(new Compare(Comparison.EQ, Path.TOPIC, new Literal(topics.toString())));
    }
    List<String> levels = topics.levels();
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (!TopicFilter.isWildcard(level)) {
        tests.add(new Compare(Comparison.EQ, level(i), new Literal(level)));
      } else if (i == 0) {
        tests.add(new Not(new Like(level(0), new LikePattern("$%", ""))));
      } else if (level.equals(TopicFilter.ONE_LEVEL)) {
        tests.add(new Not(new IsNull(level(i))));
      }
    }
    if (!levels.get(levels.size() - 1).equals(TopicFilter.ANY_LEVELS)) {
      tests.add(new IsNull(level(levels.size())));
    }
    return Expr.and(tests);
  }

  /** Returns the path of a topic's level, where the first is 0. */
  public static Path level(int index) {
    return Path.of(Envelope.TOPIC, List.of(new Path.Element(index + 1)));
  }

  /** Returns the filter, else the stream's name, with no quotes. */
  @Override
  public String toString() {
    return topics == null ? stream : topics.toString();
  }
}

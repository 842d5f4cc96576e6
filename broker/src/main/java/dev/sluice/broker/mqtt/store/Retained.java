package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.edge.Context;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The last retained message of each topic. They are saved apart from the log, so they outlive its
 * trimming. They are kept in the order of their topics, so whoever reads many can stop after any
 * and go on later, holding nothing but that topic.
 */
public final class Retained {
  private static final int ENTRY_BYTES = 96;
  private static final char AFTER_SLASH = '/' + 1;
  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);

  /** A retained message, and where it was in the log. */
  public record Value(Message message, long position) {}

  private final Context context;
  private final Saver saver;
  private final Room room;
  private final NavigableMap<String, Value> values = new TreeMap<>();
  private long nextSweepNanos;

  /** Makes an empty one. */
  public Retained(Context context, Saver saver, Room room) {
    this.context = context;
    this.saver = saver;
    this.room = room;
    this.nextSweepNanos = context.loop().nanos();
  }

  /** Takes what was saved, in a log that now ends at {@code head}. */
  public void recall(Records records, long head) {
    for (MqttState.Retained saved : records.retained().values()) {
      put(new Value(Message.of(saved.getContent()), Math.min(saved.getPosition(), head - 1)));
    }
  }

  /** Returns the number of topics. */
  public int size() {
    return values.size();
  }

  /**
   * Returns whether a message may be published. One that retains no more than before always may.
   */
  public boolean hasRoomFor(Message message) {
    if (!message.retain() || message.payload().length == 0) {
      return true;
    }
    long growth = ENTRY_BYTES + message.weight() - weigh(values.get(message.topic()));
    if (!room.fits(growth) && context.loop().nanos() - nextSweepNanos >= 0) {
      nextSweepNanos = context.loop().nanos() + SWEEP_INTERVAL.toNanos();
      values.values().stream()
          .filter(this::hasExpired)
          .toList()
          .forEach(value -> remove(value.message().topic()));
    }
    return room.fits(growth);
  }

  /** Takes a stored message that has the retain flag. An empty one removes its topic's value. */
  public void apply(Message message, long position) {
    if (message.payload().length == 0) {
      remove(message.topic());
      return;
    }
    put(new Value(message, position));
    // Not later: by then the log may have been trimmed past it.
    saver.soon(
        Records.RETAINED + message.topic(),
        () ->
            MqttState.Retained.newBuilder()
                .setContent(message.saved())
                .setPosition(position)
                .build());
  }

  /** Returns the first unexpired value that a filter matches, after a topic or from the start. */
  public @Nullable Value next(TopicFilter filter, @Nullable String afterTopic) {
    Map.Entry<String, Value> entry =
        afterTopic == null ? values.firstEntry() : values.higherEntry(afterTopic);
    while (entry != null && (!filter.matches(entry.getKey()) || hasExpired(entry.getValue()))) {
      entry = nextCandidate(filter, entry.getKey());
    }
    return entry == null ? null : entry.getValue();
  }

  /**
   * Seeks past the topics that share this one's reason not to match, as a tree would prune them.
   */
  private Map.@Nullable Entry<String, Value> nextCandidate(TopicFilter filter, String topic) {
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

  private void put(Value value) {
    room.take(weigh(value) - weigh(values.put(value.message().topic(), value)));
  }

  private void remove(String topic) {
    Value old = values.remove(topic);
    if (old != null) {
      room.take(-weigh(old));
      saver.remove(Records.RETAINED + topic);
    }
  }

  private boolean hasExpired(Value value) {
    return value.message().secondsLeft(context::wallNanos) == 0;
  }

  private static long weigh(@Nullable Value value) {
    return value == null ? 0 : ENTRY_BYTES + value.message().weight();
  }
}

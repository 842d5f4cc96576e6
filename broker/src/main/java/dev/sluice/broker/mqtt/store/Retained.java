package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.edge.Context;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;
import java.time.Duration;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The last retained message of each topic. They are saved apart from the log, so they outlive its
 * trimming. They are read in the order of their topics.
 */
public final class Retained {
  /** Why a message is refused if it has no {@linkplain #hasRoomFor room}. */
  public static final String NO_ROOM =
      "the retained messages fill their share of the broker's memory";

  private static final int ENTRY_BYTES = 96;

  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);

  /** The memory of deletions is this much smaller than that of the values. */
  private static final int VALUES_PER_DELETION = 8;

  /** A retained message, and where it was in the log. */
  public record Value(Message message, long position) {
    static Value of(MqttState.Retained saved, long head) {
      return new Value(Message.of(saved.getContent()), Math.min(saved.getPosition(), head - 1));
    }

    static long weigh(@Nullable Value value) {
      return value == null ? 0 : ENTRY_BYTES + value.message.weight();
    }

    public String topic() {
      return message.topic();
    }

    /** Returns the form in which it is kept, and sent to other brokers. */
    public MqttState.Retained saved() {
      return MqttState.Retained.newBuilder()
          .setContent(message.saved())
          .setPosition(position)
          .build();
    }
  }

  private final Context context;
  private final Saver saver;
  private final Room room;
  private final ByTopic<Value> values = new ByTopic<>();
  private final Deletions deletions;
  private long nextSweepNanos;

  /** Makes an empty one. */
  public Retained(Context context, Saver saver) {
    this.context = context;
    this.saver = saver;
    this.room = new Room(context.limits().stateBytes());
    this.deletions =
        new Deletions(saver, new Room(context.limits().stateBytes() / VALUES_PER_DELETION));
    this.nextSweepNanos = context.loop().nanos();
  }

  /** Takes what was saved, in a log that now ends at {@code head}. */
  public void recall(Records records, long head) {
    records.retained(Records.RETAINED).forEach(saved -> put(Value.of(saved, head)));
    records.retained(Records.DELETED).stream()
        .map(saved -> Value.of(saved, head))
        .sorted(Comparator.comparingLong(Value::position))
        .forEach(deletions::recall);
  }

  /** Returns the number of topics. */
  public int size() {
    return values.values().size();
  }

  /**
   * Returns whether a message may be published. One that retains no more than before always may.
   */
  public boolean hasRoomFor(Message message) {
    if (!message.retain() || message.payload().length == 0) {
      return true;
    }
    long growth = ENTRY_BYTES + message.weight() - Value.weigh(values.get(message.topic()));
    if (!room.fits(growth) && context.loop().nanos() - nextSweepNanos >= 0) {
      nextSweepNanos = context.loop().nanos() + SWEEP_INTERVAL.toNanos();
      values.values().stream()
          .filter(this::hasExpired)
          .toList()
          .forEach(value -> remove(value.topic()));
    }
    return room.fits(growth);
  }

  /** Returns a message whose refusal nobody would hear of: without its flag, if it has no room. */
  public Message fitted(Message message) {
    return hasRoomFor(message) ? message : message.unretained();
  }

  /** Takes a stored message that has the retain flag. An empty one removes its topic's value. */
  public void apply(Message message, long position) {
    if (message.payload().length == 0) {
      if (remove(message.topic())) {
        deletions.add(message.topic(), message.qos(), position);
      }
      return;
    }
    Value value = new Value(message, position);
    put(value);
    deletions.forget(message.topic());
    // Not later: by then the log may have been trimmed past it.
    saver.soon(Records.RETAINED + message.topic(), value::saved);
  }

  /** Returns the first unexpired value that a filter matches, after a topic or from the start. */
  public @Nullable Value next(TopicFilter filter, @Nullable String afterTopic) {
    return values.next(filter, afterTopic, value -> !hasExpired(value));
  }

  /**
   * Returns the first deletion that a filter matches, as {@link #next} does, of those from a
   * position on that are still remembered. Its topic has no value.
   */
  public @Nullable Value nextDeletion(TopicFilter filter, @Nullable String afterTopic, long since) {
    return deletions.next(filter, afterTopic, since);
  }

  private void put(Value value) {
    room.take(Value.weigh(value) - Value.weigh(values.put(value.topic(), value)));
  }

  /** Returns whether there was a value. */
  private boolean remove(String topic) {
    Value old = values.remove(topic);
    if (old != null) {
      room.take(-Value.weigh(old));
      saver.remove(Records.RETAINED + topic);
    }
    return old != null;
  }

  private boolean hasExpired(Value value) {
    return value.message().secondsLeft(context::wallNanos) == 0;
  }
}

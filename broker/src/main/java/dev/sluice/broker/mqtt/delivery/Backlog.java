package dev.sluice.broker.mqtt.delivery;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.delivery.Interests.Interest;
import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a session, or a shared subscription, has yet to take. The log is its queue: the
 * first few are at hand in memory, and of the rest it knows only the ranges that they lie in. So a
 * slow or absent subscriber costs a read later, and no memory now.
 *
 * <p>Messages at QoS 0 are wanted only while somebody is connected.
 */
final class Backlog {
  private static final long MAX_QUEUED_BYTES = 4 << 20;

  /** What it may hold even when others have taken all the room. */
  private static final long OWN_QUEUED_BYTES = 4 << 10;

  private static final long ABSENT = Long.MAX_VALUE;

  /** The key of the session whose own messages No Local leaves out. */
  final long session;

  /** The delivery that {@link Interests} is making for it. */
  @Nullable Delivery candidate;

  private final Post post;
  private final Memo memo;
  private final Runnable onMore;
  private final Map<TopicFilter, Interest> interests = new LinkedHashMap<>();
  private final Ranges ranges = new Ranges();
  private Deque<Delivery> queue = new ArrayDeque<>(0);
  private long queuedBytes;
  private long savedAsOf;
  private long presentSince = ABSENT;
  private boolean reading;

  /** Makes an empty one, which runs {@code onMore} whenever there may be more to take. */
  Backlog(Post post, long session, Memo memo, Runnable onMore) {
    this.post = post;
    this.session = session;
    this.memo = memo;
    this.onMore = onMore;
  }

  /** Wants a filter's messages from a position on, under these options instead of any before. */
  void want(TopicFilter filter, Options options, long since) {
    Interest interest = new Interest(this, filter, options, since);
    interests.put(filter, interest);
    post.interests.add(interest);
  }

  void stopWanting(TopicFilter filter) {
    post.interests.remove(requireNonNull(interests.remove(filter)));
  }

  boolean wants(TopicFilter filter) {
    return interests.containsKey(filter);
  }

  /** Returns the options under which it wants a filter's messages. */
  Options options(TopicFilter filter) {
    return requireNonNull(interests.get(filter)).options();
  }

  /** Somebody is there to take messages now, or nobody is. */
  void setPresent(boolean present) {
    presentSince = present ? Math.min(presentSince, post.journal.position()) : ABSENT;
    if (!present && !queue.isEmpty()) {
      ranges.prepend(queue.getFirst().position, queue.getLast().position + 1);
      queue.forEach(this::onDequeued);
      queue = new ArrayDeque<>(0);
    }
  }

  /** Takes a message that has just been stored, or that a start has found after the checkpoint. */
  void offer(Delivery delivery) {
    if (delivery.position < savedAsOf || !isWanted(delivery)) {
      return;
    } else if (delivery.qos > 0) {
      memo.later();
    }
    boolean present = presentSince != ABSENT;
    if (present && ranges.isEmpty() && hasRoomFor(delivery)) {
      enqueue(delivery);
    } else {
      if (present && ranges.isEmpty()) {
        post.context.count(Counter.READERS_LEFT_BEHIND);
      }
      ranges.append(delivery.position, delivery.position + 1);
    }
    if (present) {
      onMore.run();
    }
  }

  /** Returns whether it may have a message from before a position. */
  boolean hasAnyBefore(long position) {
    return queue.isEmpty()
        ? !ranges.isEmpty() && ranges.firstStart() < position
        : queue.getFirst().position < position;
  }

  /** Returns the next delivery, if it is at hand. */
  @Nullable Delivery poll() {
    Delivery next = queue.poll();
    if (next != null) {
      onDequeued(next);
    } else if (!ranges.isEmpty() && !reading) {
      reading = true;
      post.journal.read(ranges.firstStart(), ranges.firstEnd(), this::onRead);
    }
    return next;
  }

  void save(MqttState.Progress.Builder progress) {
    progress.setAsOf(Math.max(savedAsOf, post.journal.position()));
    if (!queue.isEmpty()) {
      progress.addLacking(queue.getFirst().position).addLacking(queue.getLast().position + 1);
    }
    progress.addAllLacking(ranges.bounds());
  }

  void recall(MqttState.Progress saved) {
    savedAsOf = saved.getAsOf();
    for (int i = 0; i < saved.getLackingCount(); i += 2) {
      ranges.append(saved.getLacking(i), saved.getLacking(i + 1));
    }
  }

  private void onRead(Log.Range range) {
    reading = false;
    if (presentSince == ABSENT) {
      return;
    } else if (range.lost() != null) {
      post.context.count(Counter.MQTT_RANGES_MISSED);
    }
    Interests own = new Interests();
    interests.values().forEach(own::add);
    ranges.removeBefore(range.to());
    own.match(
        new Messages(range.batch()),
        range.from(),
        (self, delivery) -> refill(delivery, range.to()));
    memo.later();
    onMore.run();
  }

  /** Queues what a read has found, and leaves the rest in the log from the first with no room. */
  private void refill(Delivery delivery, long end) {
    if (!isWanted(delivery) || (!ranges.isEmpty() && delivery.position >= ranges.firstStart())) {
      return;
    } else if (hasRoomFor(delivery) || (queue.isEmpty() && !delivery.isLarge)) {
      enqueue(delivery);
    } else if (queue.isEmpty()) {
      // Its place alone, and the outbox reads it again when it can be sent.
      delivery.message = null;
      delivery.burden = new Burden(0);
      enqueue(delivery);
    } else {
      ranges.prepend(delivery.position, end);
    }
  }

  private boolean isWanted(Delivery delivery) {
    return delivery.qos > 0 || delivery.position >= presentSince;
  }

  private boolean hasRoomFor(Delivery delivery) {
    Burden burden = requireNonNull(delivery.burden);
    long after = queuedBytes + burden.bytes();
    return after <= OWN_QUEUED_BYTES
        || ((after <= MAX_QUEUED_BYTES || queue.isEmpty())
            && post.queues.fits(burden.addedBytes()));
  }

  private void enqueue(Delivery delivery) {
    Burden burden = requireNonNull(delivery.burden);
    queue.add(delivery);
    queuedBytes += burden.bytes();
    post.queues.take(burden.enter());
  }

  private void onDequeued(Delivery delivery) {
    Burden burden = requireNonNull(delivery.burden);
    queuedBytes -= burden.bytes();
    post.queues.take(-burden.leave());
  }
}

package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.delivery.Delivery.Stage;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.topic.Messages;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which of an {@link Outbox}'s messages are in memory. The log has the others, and they are read
 * back as they come to be sent.
 *
 * <p>However full the room that all outboxes share, each may hold a little. A large message that
 * does not fit is the <em>excess</em>: it stays only for one try at sending it, and no message is
 * taken on behind it.
 */
final class Stock {
  private static final int MAX_HELD_BYTES = 256 << 10;

  /** What it may hold even when others have taken all the room. */
  private static final int OWN_HELD_BYTES = 4 << 10;

  private final Post post;
  private final Collection<Delivery> unsent;
  private final Consumer<Delivery> onLost;
  private final Runnable onRead;
  private @Nullable Delivery excess;
  private long heldBytes;
  private boolean reading;

  /**
   * Makes an empty one.
   *
   * @param unsent the outbox's queue, which it only looks at
   * @param onLost takes each delivery whose message the log no longer has
   * @param onRead runs after each read
   */
  Stock(Post post, Collection<Delivery> unsent, Consumer<Delivery> onLost, Runnable onRead) {
    this.post = post;
    this.unsent = unsent;
    this.onLost = onLost;
    this.onRead = onRead;
  }

  boolean hasRoom() {
    return excess == null
        && (heldBytes < OWN_HELD_BYTES || (heldBytes < MAX_HELD_BYTES && post.outboxes.fits(1)));
  }

  /** Takes on a delivery, with its message if it has that. */
  void hold(Delivery delivery) {
    Message message = delivery.message;
    if (delivery.isLarge
        && delivery.position != Delivery.UNLOGGED
        && (message == null || !post.outboxes.fits(message.weight()))) {
      excess = delivery;
    }
    count(message == null ? 0 : message.weight());
  }

  /** Leaves the excess to the log, now that it has had its try. */
  void shed() {
    if (excess != null) {
      drop(excess);
    }
  }

  /** Lets a message go, unless it may have to be sent again and the log cannot give it. */
  void leaveToLog(Delivery delivery) {
    if (delivery.qos == 0 || delivery.position != Delivery.UNLOGGED) {
      letGo(delivery);
    }
  }

  void letGo(Delivery delivery) {
    if (delivery.equals(excess)) {
      excess = null;
    }
    drop(delivery);
  }

  /** Gives back all its room, since its session has ended. */
  void clear() {
    count(-heldBytes);
  }

  /** Starts to read the message at a position, and those that are lacking behind it. */
  void readBack(long from) {
    if (!reading) {
      reading = true;
      long last =
          unsent.stream()
              .mapToLong(each -> each.message == null ? each.position : from)
              .max()
              .orElse(from);
      post.journal.read(from, last + 1, this::take);
    }
  }

  private void take(Log.Range range) {
    reading = false;
    if (range.lost() != null) {
      post.context.count(Counter.MQTT_RANGES_MISSED);
    }
    Messages rows = new Messages(range.batch());
    for (Delivery each : unsent) {
      boolean isLacking = each.stage == Stage.UNSENT && each.message == null;
      boolean isInRange = each.position >= range.from() && each.position < range.to();
      if (isLacking && isInRange && rows.size() == 0) {
        onLost.accept(each);
      } else if (isLacking && isInRange && (each.position == range.from() || hasRoom())) {
        each.message = Message.at(rows, (int) (each.position - range.from()));
        each.isLarge = each.message.isLarge();
        hold(each);
      }
    }
    onRead.run();
  }

  private void drop(Delivery delivery) {
    count(delivery.message == null ? 0 : -delivery.message.weight());
    delivery.message = null;
  }

  private void count(long bytes) {
    heldBytes += bytes;
    post.outboxes.take(bytes);
  }
}

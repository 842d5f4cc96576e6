package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.delivery.Delivery.Stage;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Packet.Step;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Saver;
import dev.sluice.proto.wire.MqttState;
import it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's messages in flight, and those that are about to be.
 *
 * <pre>
 * UNSENT   → SENT      once its identifier is saved, and the client has quota
 * SENT     → DONE      on PUBACK, or a PUBREC that refuses it
 * SENT     → RECEIVED  on PUBREC; PUBREL follows once that is saved
 * RECEIVED → DONE      on PUBCOMP
 * SENT     → UNSENT    when the connection ends; it is sent again as a duplicate
 * </pre>
 *
 * <p>Nothing is said to the client that a crash could unsay, so QoS 2 holds across one. Identifiers
 * are given and saved ahead of the client's quota, so a small window does not wait for the disk.
 */
final class Outbox {
  private static final int MAX_MESSAGES = 1024;

  private static final int MAX_REPLIES = 2 * Packet.MAX_ID;

  /** A step of QoS 2 that waits for a save. */
  private record Reply(Packet.Ack ack, long ticket) {}

  private final Post post;
  private final Memo memo;
  private final Runnable wake;
  private final LongSupplier wallNanos;
  private final Int2ObjectLinkedOpenHashMap<Delivery> inFlight =
      new Int2ObjectLinkedOpenHashMap<>(2);
  private final Queue<Delivery> unsent = new ArrayDeque<>(1);
  private final Queue<Reply> replies = new ArrayDeque<>(1);
  private final Stock stock;
  private @Nullable Outlet outlet;

  private int quotaTaken;
  private int lastId;

  /** Makes an empty one, which runs {@code wake} when it may be able to send more. */
  Outbox(Post post, Memo memo, Runnable wake) {
    this.post = post;
    this.memo = memo;
    this.wake = wake;
    this.stock = new Stock(post, unsent, this::giveUp, wake);
    this.wallNanos = post.context::wallNanos;
  }

  /** Starts on a connection, with all that is in flight in its first order [MQTT-4.4.0-1]. */
  void attach(Outlet attached) {
    outlet = attached;
    for (Delivery delivery : inFlight.values()) {
      if (delivery.stage == Stage.RECEIVED) {
        takeQuota(delivery);
        reply(new Packet.Ack(Step.PUBREL, delivery.id, Reason.SUCCESS), delivery.ticket);
      } else {
        delivery.stage = Stage.UNSENT;
        unsent.add(delivery);
      }
    }
  }

  void resendOnly(Predicate<String> topics) {
    inFlight.values().forEach(delivery -> delivery.mayResend = topics);
  }

  void detach() {
    outlet = null;
    unsent.forEach(stock::leaveToLog);
    unsent.clear();
    replies.clear();
    inFlight.values().forEach(delivery -> delivery.takesQuota = false);
    quotaTaken = 0;
  }

  /** Ends it. Shared subscriptions get back what another member may have, by section 4.8.2. */
  void abandon() {
    stock.clear();
    inFlight.values().forEach(Outbox::returnToGroup);
  }

  private static void returnToGroup(Delivery delivery) {
    if (delivery.group != null && delivery.qos == 1) {
      delivery.group.takeBack(delivery.position);
    }
  }

  boolean hasRoom() {
    return outlet != null
        && Math.max(inFlight.size(), unsent.size()) < MAX_MESSAGES
        && stock.hasRoom();
  }

  /** Returns whether a further message would wait for nothing but a save. */
  boolean couldSendAtOnce() {
    return outlet != null
        && outlet.isWritable()
        && hasRoom()
        && inFlight.size() < outlet.receiveMaximum();
  }

  /** Takes a delivery. A few thousand may follow one {@link #hasRoom}. */
  void add(Delivery delivery) {
    if (delivery.qos > 0) {
      do {
        lastId = lastId % Packet.MAX_ID + 1;
      } while (inFlight.containsKey(lastId));
      delivery.id = lastId;
      delivery.ticket = Math.max(delivery.ticket, memo.soon());
      inFlight.put(lastId, delivery);
    }
    stock.hold(delivery);
    unsent.add(delivery);
  }

  /** Sends a step of QoS 2, in its turn, once a save is on disk. */
  void reply(Packet.Ack ack, long ticket) {
    if (replies.size() == MAX_REPLIES) {
      throw new Violation(Reason.QUOTA_EXCEEDED, "too many answers are waiting to be sent");
    }
    replies.add(new Reply(ack, ticket));
    wake.run();
  }

  /** Takes a PUBACK, a PUBREC or a PUBCOMP. */
  void onAck(Packet.Ack ack) {
    Delivery delivery = inFlight.get(ack.id());
    if (delivery == null || !delivery.mayHaveArrived) {
      if (ack.step() == Step.PUBREC && !ack.reason().isError()) {
        reply(
            new Packet.Ack(Step.PUBREL, ack.id(), Reason.PACKET_IDENTIFIER_NOT_FOUND),
            Saver.NO_TICKET);
      }
    } else if ((ack.step() == Step.PUBACK) != (delivery.qos == 1)
        || (ack.step() == Step.PUBCOMP && delivery.stage != Stage.RECEIVED)) {
      throw Violation.protocolError(ack.step() + " is not the next step for packet " + ack.id());
    } else if (ack.step() == Step.PUBREC && !ack.reason().isError()) {
      release(delivery);
    } else {
      finish(delivery);
      wake.run();
    }
  }

  /** Sends all that may go now. */
  void send() {
    Outlet to = outlet;
    if (to == null) {
      return;
    }
    while (!replies.isEmpty() && to.isWritable() && isSaved(replies.element().ticket(), 2)) {
      to.send(replies.remove().ack());
    }
    sendMessages(to);
    stock.shed();
  }

  void save(MqttState.Progress.Builder progress) {
    progress.setLastId(lastId);
    inFlight.values().forEach(delivery -> progress.addInFlight(delivery.saved()));
  }

  void recall(MqttState.Progress saved) {
    lastId = saved.getLastId();
    for (MqttState.Progress.InFlight each : saved.getInFlightList()) {
      Delivery delivery = Delivery.of(each);
      delivery.group =
          each.getShare().isEmpty() ? null : post.groups.get(Share.of(each.getShare()));
      stock.hold(delivery);
      inFlight.put(delivery.id, delivery);
    }
  }

  private void sendMessages(Outlet to) {
    for (Delivery next; to.isWritable() && (next = unsent.peek()) != null; unsent.remove()) {
      if (next.stage != Stage.UNSENT) {
        continue;
      } else if (!mayGo(next, to)) {
        return;
      } else if (next.message == null) {
        stock.readBack(next.position);
        return;
      }
      publish(next, next.message, to);
    }
  }

  /** If it may not, whatever it waits for wakes this outbox. */
  private boolean mayGo(Delivery next, Outlet to) {
    return (next.qos == 0 || (quotaTaken < to.receiveMaximum() && isSaved(next.ticket, next.qos)))
        && (!next.isLarge || to.takesLarge(next.message));
  }

  private void publish(Delivery delivery, Message message, Outlet to) {
    long secondsLeft = message.secondsLeft(wallNanos);
    if (secondsLeft == 0 && !delivery.mayHaveArrived) {
      finish(delivery);
      return;
    } else if (delivery.mayResend != null && !delivery.mayResend.test(message.topic())) {
      returnToGroup(delivery);
      giveUp(delivery);
      return;
    }
    Packet.Publish packet =
        new Packet.Publish(
            message.topic(),
            message.payload(),
            delivery.qos,
            delivery.retain,
            delivery.mayHaveArrived,
            delivery.id,
            message.properties(),
            secondsLeft,
            0,
            delivery.subscriptionIds);
    if (!to.send(packet)) {
      // As if it had been sent [MQTT-3.1.2-25].
      post.context.count(Counter.MQTT_MESSAGES_TOO_LARGE);
      giveUp(delivery);
      return;
    }
    post.onSent();
    if (delivery.qos > 0) {
      delivery.stage = Stage.SENT;
      delivery.mayHaveArrived = true;
      takeQuota(delivery);
    }
    stock.leaveToLog(delivery);
  }

  private boolean isSaved(long ticket, int qos) {
    boolean saved = qos == 2 ? post.saver.isDurable(ticket) : post.saver.wasTried(ticket);
    if (!saved) {
      post.saver.afterNext(wake);
    }
    return saved;
  }

  private void release(Delivery delivery) {
    if (delivery.stage != Stage.RECEIVED) {
      delivery.stage = Stage.RECEIVED;
      delivery.ticket = memo.soon();
      stock.letGo(delivery);
    }
    reply(new Packet.Ack(Step.PUBREL, delivery.id, Reason.SUCCESS), delivery.ticket);
  }

  /** Ends a delivery that cannot be sent. A client that may hold its identifier must let it go. */
  private void giveUp(Delivery delivery) {
    if (delivery.qos == 2 && delivery.mayHaveArrived) {
      release(delivery);
    } else {
      finish(delivery);
    }
  }

  private void finish(Delivery delivery) {
    delivery.stage = Stage.DONE;
    stock.letGo(delivery);
    if (delivery.qos > 0) {
      inFlight.remove(delivery.id);
      quotaTaken -= delivery.takesQuota ? 1 : 0;
      memo.later();
      if (delivery.group != null) {
        delivery.group.onSettled(delivery.position);
      }
    }
  }

  private void takeQuota(Delivery delivery) {
    delivery.takesQuota = true;
    quotaTaken++;
  }
}

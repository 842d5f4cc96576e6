package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Packet.Step;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.broker.mqtt.store.Sender;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes one connection's messages. Each is answered once it is on disk, in the order that they came
 * [MQTT-4.6.0-2]. Version 5 is told of a refusal by a reason code. Older versions have no way to
 * hear it, so their connection is closed: nothing is acknowledged that was not stored.
 */
final class Publishing {
  /** Where subscribers expect the server's own words. */
  private static final List<String> RESERVED = List.of("$site/", "$sql/", "$share/", "$SYS/");

  /** Where a Mosquitto bridge tells its remote broker of its state. */
  private static final String BRIDGE_STATE = "$SYS/broker/connection/";

  private static final int MAX_ALIASED_CHARS = 1 << 16;

  private final Parts parts;
  private final Connection connection;
  private final Session session;
  private final Principal principal;
  private final LongSupplier wallNanos;
  private final Map<Integer, String> aliases = new HashMap<>();

  private int aliasedChars;

  // What counts against the server's Receive Maximum.
  private final IntSet unreleased = new IntOpenHashSet(0);
  private int unacknowledged;

  Publishing(Parts parts, Connection connection, Session session, Principal principal) {
    this.parts = parts;
    this.connection = connection;
    this.session = session;
    this.principal = principal;
    this.wallNanos = parts.context()::wallNanos;
  }

  /** Returns why a principal may not publish to a well-formed topic, if it may not. */
  static @Nullable Violation faultOf(String topic, Principal principal) {
    if (topic.startsWith("$")
        && RESERVED.stream().anyMatch(topic::startsWith)
        && !topic.startsWith(BRIDGE_STATE)) {
      return new Violation(
          Reason.NOT_AUTHORIZED,
          "topics under " + topic.split("/", 2)[0] + " are the broker's own");
    }
    return principal.mayPublishTopic(topic)
        ? null
        : new Violation(
            Reason.NOT_AUTHORIZED,
            "'%s' may not publish to '%s'".formatted(principal.name(), topic));
  }

  /** Returns whether a message of this client's has had no answer yet. */
  boolean owesAnswers() {
    return unacknowledged > 0 || session.receipts.isAnyArriving();
  }

  void onPublish(Packet.Publish packet) {
    String topic = topicOf(packet);
    int qos = packet.qos();
    int id = packet.id();
    takeQuota(qos, id);
    if (qos == 2 && (session.receipts.isStored(id) || session.receipts.isArriving(id))) {
      // It is the same message again [MQTT-4.3.3-10], and shares the fate of the first.
      boolean wasStored = session.receipts.isStored(id);
      parts
          .inlet()
          .afterOutcomes(
              () ->
                  onOutcome(
                      qos,
                      id,
                      wasStored || session.receipts.isStored(id) ? null : "the log refused it"));
      return;
    }
    Message message = Message.of(packet, topic).lasting(packet.expirySeconds(), wallNanos);
    Violation fault = faultOf(message);
    if (fault != null) {
      refuse(qos, id, fault);
      return;
    }
    if (qos == 2) {
      session.receipts.onArrival(id);
    }
    boolean isSigned = qos == 2 || session.subscriptions.hasNoLocal();
    long sender = isSigned ? Sender.of(session.key, qos == 2 ? id : 0) : Sender.NOBODY;
    parts
        .inlet()
        .add(message, sender, qos == 0 ? null : outcome -> onFirstOutcome(qos, id, outcome));
  }

  /** Takes a PUBREL. The client may use the identifier again once it has the PUBCOMP. */
  void onRelease(int id) {
    if (session.receipts.isArriving(id)) {
      connection.hold();
      parts
          .inlet()
          .afterOutcomes(
              () ->
                  connection.guard(
                      () -> {
                        connection.release();
                        onRelease(id);
                      }));
      return;
    }
    unreleased.remove(id);
    Reason reason =
        session.receipts.release(id) ? Reason.SUCCESS : Reason.PACKET_IDENTIFIER_NOT_FOUND;
    session.subscriber.reply(new Packet.Ack(Step.PUBCOMP, id, reason), session.progress.soon());
  }

  private String topicOf(Packet.Publish packet) {
    String topic = packet.topic();
    if (topic.isEmpty()) {
      String known = aliases.get(packet.alias());
      if (known == null) {
        throw Violation.protocolError("PUBLISH has neither a topic nor an alias that is set");
      }
      return known;
    } else if (packet.alias() != 0) {
      String old = aliases.put(packet.alias(), topic);
      aliasedChars += topic.length() - (old == null ? 0 : old.length());
      if (aliasedChars > MAX_ALIASED_CHARS) {
        throw new Violation(Reason.QUOTA_EXCEEDED, "the topics that have aliases are too long");
      }
    }
    return topic;
  }

  private void takeQuota(int qos, int id) {
    if (qos == 1) {
      unacknowledged++;
    } else if (qos == 2) {
      unreleased.add(id);
    }
    if (unacknowledged + unreleased.size() > Packet.RECEIVE_MAXIMUM
        && connection.version() == Version.V5) {
      throw new Violation(
          Reason.RECEIVE_MAXIMUM_EXCEEDED,
          "at most " + Packet.RECEIVE_MAXIMUM + " messages may be unanswered");
    }
  }

  private @Nullable Violation faultOf(Message message) {
    Violation fault = faultOf(message.topic(), principal);
    return fault != null || parts.retained().hasRoomFor(message)
        ? fault
        : new Violation(Reason.QUOTA_EXCEEDED, Retained.NO_ROOM);
  }

  private void refuse(int qos, int id, Violation fault) {
    parts.context().count(Counter.REFUSED_MQTT_MESSAGES);
    if (qos > 0 && connection.version() == Version.V5) {
      parts.inlet().afterOutcomes(() -> answer(qos, id, fault.reason()));
    } else {
      // Earlier messages still get their answers.
      connection.hold();
      parts.inlet().afterOutcomes(() -> connection.fail(fault.reason(), fault.text()));
    }
  }

  private void onFirstOutcome(int qos, int id, Log.Outcome outcome) {
    if (qos == 2) {
      session.receipts.onOutcome(id);
    }
    onOutcome(qos, id, outcome.refusal());
  }

  private void onOutcome(int qos, int id, @Nullable String refusal) {
    if (refusal == null || (qos == 1 && connection.version() == Version.V5)) {
      answer(qos, id, refusal == null ? Reason.SUCCESS : Reason.QUOTA_EXCEEDED);
    } else {
      // After a crash a failed write may prove to be there, so QoS 2 must keep its identifier.
      connection.fail(Reason.QUOTA_EXCEEDED, "a message is not stored: " + refusal);
    }
  }

  private void answer(int qos, int id, Reason reason) {
    if (qos == 1) {
      unacknowledged--;
    } else if (reason.isError()) {
      unreleased.remove(id);
    }
    connection.send(new Packet.Ack(qos == 1 ? Step.PUBACK : Step.PUBREC, id, reason));
  }
}

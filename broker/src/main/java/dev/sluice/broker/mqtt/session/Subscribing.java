package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.delivery.Share;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Packet.SendRetained;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Text;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.mqtt.session.Subscription.Kind;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Takes one connection's SUBSCRIBE and UNSUBSCRIBE. Each first waits for the messages that came
 * before it, from any client, to be stored. So a client that publishes a retained value and then
 * subscribes gets it as retained, although the disk lies between. A SUBSCRIBE does not wait if all
 * of those are other clients' and still to be acknowledged: they may have been sent after it.
 */
final class Subscribing {
  private final Parts parts;
  private final Sessions sessions;
  private final Connection connection;
  private final Session session;
  private final Principal principal;

  Subscribing(
      Parts parts, Sessions sessions, Connection connection, Session session, Principal principal) {
    this.parts = parts;
    this.sessions = sessions;
    this.connection = connection;
    this.session = session;
    this.principal = principal;
  }

  void onSubscribe(Packet.Subscribe packet, boolean followsOwnMessages) {
    for (Packet.Request request : packet.requests()) {
      if (kindOf(request.filter()) == Kind.SHARED && request.options().noLocal()) {
        throw Violation.protocolError("a shared subscription cannot have No Local");
      }
    }
    Answering answering = new Answering(packet);
    if (followsOwnMessages || parts.inlet().hasSettledMessages()) {
      inTurn(answering::proceed);
    } else {
      connection.hold();
      connection.holdMessages();
      answering.proceed();
    }
  }

  void onUnsubscribe(Packet.Unsubscribe packet) {
    packet.filters().forEach(this::kindOf);
    inTurn(
        () -> {
          List<Reason> reasons = new ArrayList<>();
          for (String filter : packet.filters()) {
            reasons.add(
                session.subscriptions.remove(filter)
                    ? Reason.SUCCESS
                    : Reason.NO_SUBSCRIPTION_EXISTED);
          }
          answer(new Packet.UnsubAck(packet.id(), reasons));
        });
  }

  private void inTurn(Runnable change) {
    connection.hold();
    // By way of the loop's queue, so that those messages are on their way before any answer.
    parts
        .inlet()
        .afterOutcomes(
            () ->
                connection.soon(
                    () -> {
                      connection.holdMessages();
                      change.run();
                    }));
  }

  private void answer(Packet.ToClient packet) {
    Runnable send =
        () -> {
          connection.send(packet);
          connection.release();
        };
    if (session.durable) {
      parts.saver().whenAllTried(() -> connection.guard(send));
    } else {
      send.run();
    }
  }

  /** Returns where a filter's messages come from, if it is well-formed [MQTT-4.7.1-1]. */
  private Kind kindOf(String text) {
    String filter = Share.filterOf(text);
    if (connection.feeds().serves(filter)) {
      return Kind.FED;
    }
    Optional<String> fault = Text.isFit(text) ? TopicFilter.fault(filter) : Optional.of(Text.FAULT);
    if (fault.isPresent()) {
      throw Violation.malformed(fault.get());
    } else if (Share.isShared(text)) {
      var unused = Share.of(text);
      return Kind.SHARED;
    }
    return Kind.PLAIN;
  }

  private void subscribe(Packet.Request request, BiConsumer<Reason, String> answer) {
    String text = request.filter();
    Kind kind = kindOf(text);
    Subscription old = session.subscriptions.get(text);
    // One that replaces another goes on without a break [MQTT-3.8.4-4].
    long since = old == null ? parts.journal().position() : old.since();
    Subscription wanted = new Subscription(text, kind, request.options(), since);
    boolean wantsRetained =
        request.sendRetained() == SendRetained.ALWAYS
            || (request.sendRetained() == SendRetained.IF_NEW && old == null);
    if (old == null && !sessions.hasRoomFor(wanted.weight(), session.durable)) {
      answer.accept(Reason.QUOTA_EXCEEDED, Sessions.NO_ROOM);
    } else if (kind == Kind.FED && Share.isShared(text)) {
      answer.accept(
          Reason.SHARED_SUBSCRIPTIONS_NOT_SUPPORTED, "only this broker's own topics can be shared");
    } else if (kind == Kind.FED) {
      session.subscriptions.openFeed(connection, principal, wanted, wantsRetained, answer);
    } else if (!principal.maySubscribeTopics(Share.filterOf(text))) {
      answer.accept(
          Reason.NOT_AUTHORIZED,
          "'%s' may not subscribe to '%s'".formatted(principal.name(), text));
    } else {
      session.subscriptions.put(wanted);
      if (wantsRetained && kind == Kind.PLAIN) {
        session.subscriber.sendRetained(wanted.filter());
      }
      answer.accept(Reason.granted(request.options().qos()), "");
    }
  }

  /** One SUBSCRIBE, whose filters are taken one after another [MQTT-3.8.4-5]. A feed takes time. */
  private final class Answering {
    /** So that a packet of a million filters does not keep the loop to itself. */
    private static final int FILTERS_PER_TURN = 256;

    private final Packet.Subscribe packet;
    private final List<Reason> reasons = new ArrayList<>();
    private String firstRefusal = "";
    private boolean proceeding;

    Answering(Packet.Subscribe packet) {
      this.packet = packet;
    }

    void proceed() {
      int end = Math.min(packet.requests().size(), reasons.size() + FILTERS_PER_TURN);
      proceeding = true;
      for (int next = reasons.size(); next == reasons.size() && next < end; next++) {
        subscribe(packet.requests().get(next), this::onAnswer);
      }
      proceeding = false;
      if (reasons.size() == packet.requests().size()) {
        answer(new Packet.SubAck(packet.id(), reasons, firstRefusal));
      } else if (reasons.size() == end) {
        connection.soon(this::proceed);
      }
    }

    private void onAnswer(Reason reason, String text) {
      reasons.add(reason);
      if (reason.isError()) {
        parts.context().count(Counter.REFUSED_QUERIES);
        firstRefusal = firstRefusal.isEmpty() ? text : firstRefusal;
      }
      if (!proceeding) {
        connection.soon(this::proceed);
      }
    }
  }
}

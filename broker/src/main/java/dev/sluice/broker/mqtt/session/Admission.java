package dev.sluice.broker.mqtt.session;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.access.Denied;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.access.Proof;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.Optional;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges one CONNECT, and finds or makes its session. A refused one disturbs no session. */
final class Admission {
  private static final Logger LOGGER = LoggerFactory.getLogger(Admission.class);

  private final Parts parts;
  private final Lobby lobby;
  private final Sessions sessions;
  private final Connection connection;
  private final Packet.Connect connect;

  Admission(Parts parts, Lobby lobby, Connection connection, Packet.Connect connect) {
    this.parts = parts;
    this.lobby = lobby;
    this.sessions = lobby.sessions();
    this.connection = connection;
    this.connect = connect;
  }

  void start(Doorstep doorstep) {
    if (connect.authenticationMethod() != null) {
      throw new Violation(
          Reason.BAD_AUTHENTICATION_METHOD, "there is no extended authentication; use a password");
    } else if (connect.clientId().isEmpty()
        && !connect.cleanStart()
        && connect.version() != Version.V5) {
      throw new Violation(
          Reason.CLIENT_IDENTIFIER_NOT_VALID, "a lasting session needs a client id");
    }
    if (lobby.isOverfull()) {
      refuse(Reason.SERVER_BUSY, "this broker has its limit of connections");
      return;
    }
    Gate gate = parts.context().gate();
    Proof proof =
        Proof.mqtt(
            doorstep.entrance(),
            doorstep.host(),
            doorstep.identity().get(),
            connect.user(),
            connect.password());
    if (gate.isGuarded()) {
      // A password's hash is slow by design.
      parts
          .context()
          .offload(
              () -> judge(gate, proof),
              (next, failure) ->
                  connection.guard(() -> requireNonNull(next, () -> "failed: " + failure).run()));
    } else {
      judge(gate, proof).run();
    }
  }

  /** Returns what to do on the loop. Any thread may call it. */
  private Runnable judge(Gate gate, Proof proof) {
    try {
      Principal principal = gate.admit(proof);
      return () -> lobby.whenOpen(() -> connection.guard(() -> admit(principal)));
    } catch (Denied denied) {
      LOGGER.warn("Refused the MQTT client at {}: {}", connection.address(), denied.getMessage());
      Reason reason =
          connect.password() == null ? Reason.NOT_AUTHORIZED : Reason.BAD_USER_NAME_OR_PASSWORD;
      return () -> refuse(reason, denied.getMessage());
    }
  }

  private void admit(Principal principal) {
    Will will = Will.of(connect, principal);
    if (will != null) {
      checkWill(will.content().topic(), principal);
    }
    String assigned = connect.clientId().isEmpty() ? newClientId() : null;
    Session.Name name =
        new Session.Name(principal.name(), assigned == null ? connect.clientId() : assigned);
    Session known = sessions.find(name);
    if (!sessions.hasRoomFor(
        known == null ? name.weight() + Will.weigh(will) : Will.weigh(will) - known.willWeight(),
        known == null && connect.sessionExpirySeconds() > 0)) {
      refuse(Reason.QUOTA_EXCEEDED, Sessions.NO_ROOM);
      return;
    }
    Connection earlier = known == null ? null : known.connection();
    if (earlier != null) {
      earlier.fail(Reason.SESSION_TAKEN_OVER, "another connection has this client id now");
    }
    Session session = sessions.find(name);
    boolean resumes = session != null && !connect.cleanStart();
    if (session != null && !resumes) {
      session.end();
    }
    if (session == null || !resumes) {
      session = sessions.create(name, connect.sessionExpirySeconds() > 0);
    }
    long ceiling = sessions.maxExpirySeconds();
    long shortened = connect.sessionExpirySeconds() > ceiling ? ceiling : Packet.UNSET;
    connection.seat(
        connect,
        principal,
        session,
        new Packet.ConnAck(Reason.SUCCESS, resumes, assigned, shortened, ""));
  }

  private static void checkWill(String topic, Principal principal) {
    Optional<String> invalid = TopicFilter.topicFault(topic);
    Violation fault =
        invalid.isPresent()
            ? new Violation(Reason.TOPIC_NAME_INVALID, invalid.get())
            : Publishing.faultOf(topic, principal);
    if (fault != null) {
      throw new Violation(fault.reason(), "the will is refused: " + fault.text());
    }
  }

  private void refuse(Reason reason, String text) {
    parts.context().count(Counter.REFUSED_CONNECTIONS);
    connection.fail(reason, text);
  }

  private String newClientId() {
    RandomGenerator random = parts.context().random();
    return "auto-" + new UUID(random.nextLong(), random.nextLong());
  }
}

package dev.sluice.broker.core;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.client.Session;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.routing.Packet;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands one connection's messages to whoever they concern. The first is a Hello, which makes it a
 * link or a client's session. A message that breaks the protocol throws, and that closes it.
 */
final class Door implements Transport.Listener {
  private static final Logger LOGGER = LoggerFactory.getLogger(Door.class);

  /**
   * Room past the limit for those that have yet to say Hello, since a link is never turned away.
   */
  private static final int UNGREETED_CONNECTIONS = 64;

  private final Core core;
  private final Connection connection;
  private final Admission admission;
  private final @Nullable Redial dialled;
  private @Nullable Link link;
  private @Nullable Session session;

  /** Takes a connection, which this broker has opened if {@code dialled} is given. */
  Door(Core core, Transport transport, @Nullable Redial dialled) {
    this.core = core;
    this.connection = new Connection(core.context, transport);
    this.admission = new Admission(core.context, connection);
    this.dialled = dialled;
    core.connections.add(connection);
    if (core.isStopped()) {
      connection.close("this broker is stopping");
    } else if (dialled != null) {
      connection.send(
          Frame.newBuilder()
              .setHello(core.clocks.tell(core.hello()).setCost(dialled.peer().cost())));
    } else {
      checkRoom(UNGREETED_CONNECTIONS).ifPresent(connection::refuse);
    }
  }

  /** Says who the client is, so that it need show nothing. */
  Door vouchFor(Principal principal) {
    admission.vouchFor(principal);
    return this;
  }

  @Override
  public void onMessage(Message message, int wireBytes) {
    Frame frame = message.frame();
    if (dialled != null) {
      dialled.charge(connection, link);
    }
    if (!connection.isOpen() || frame.hasPing()) {
      return;
    } else if (frame.hasRefused()) {
      connection.close("refused: " + frame.getRefused().getReason());
    } else if (link != null) {
      onLinkMessage(link, message, wireBytes);
    } else if (session != null) {
      onClientMessage(session, message);
    } else if (frame.hasHello()) {
      onHello(frame.getHello());
    } else {
      connection.refuse("a connection starts with Hello");
    }
  }

  private void onHello(Hello hello) {
    boolean isLink = dialled != null || hello.getBroker() != 0;
    if (!(isLink ? admission.admitLink(hello) : admission.admitClient(hello))) {
      return;
    }
    Optional<String> notReady = core.notReadyFor(hello);
    if (notReady.isPresent()) {
      // The other end is not at fault, and will try again, so there is nothing to warn of.
      connection.refuse(notReady.get());
    } else if (isLink) {
      Protocol.versionFault(hello)
          .or(() -> checkPlace(hello))
          .ifPresentOrElse(fault -> refuseLink(hello, fault), () -> openLink(hello));
    } else {
      Protocol.versionFault(hello)
          .or(() -> checkRoom(0))
          .ifPresentOrElse(this::refuseClient, this::openSession);
    }
  }

  private void openSession() {
    connection.send(Frame.newBuilder().setHello(core.hello()));
    session = core.clients.open(connection, admission.principal());
  }

  private void refuseClient(String fault) {
    LOGGER.warn(
        "Refused the client at {}: {}. Check what runs there",
        connection.transport().address(),
        fault);
    connection.refuse(fault);
  }

  private void openLink(Hello hello) {
    if (dialled == null) {
      connection.send(Frame.newBuilder().setHello(core.clocks.tell(core.hello())));
    }
    int cost = dialled != null ? dialled.peer().cost() : hello.getCost();
    link = new Link(connection, hello, Math.max(1, Math.min(cost, Peer.MAX_COST)));
    core.border.onLinkUp(link, dialled != null);
    String address = connection.transport().address();
    String message = "Linked to '%s' at %s".formatted(link.name(), address);
    reportLink(new Event(Event.Kind.LINK_UP, link.name(), message).with("address", address));
    if (dialled != null) {
      dialled.cap(link);
    }
    if (!link.isToEdge()) {
      // An edge could set the clock so far on that every certificate and reading seemed too old.
      core.clocks.hear(hello);
    }
    core.gossip.onLinkUp(link);
    if (dialled != null) {
      core.unmetPeers.onGreeted(dialled.peer(), link.broker());
    }
  }

  private void refuseLink(Hello hello, String fault) {
    boolean isItself = hello.getInstance() == core.gossip.instance();
    if (dialled == null) {
      String message =
          "Refused a link from %s: %s".formatted(connection.transport().address(), fault);
      core.context.report(new Event(Event.Kind.LINK_REFUSED, hello.getName(), message));
      if (isItself) {
        // Lets the dialling end see whom it has reached.
        connection.send(Frame.newBuilder().setHello(core.hello()));
      }
    } else if (isItself) {
      core.unmetPeers.onGreeted(dialled.peer(), hello.getBroker());
    }
    connection.refuse(fault);
  }

  private Optional<String> checkPlace(Hello hello) {
    Transport transport = connection.transport();
    return core.topology
        .conflictWith(hello, transport.edge().isPresent())
        .or(() -> core.border.fault(hello, transport));
  }

  private void reportLink(Event event) {
    if (!connection.transport().isInProcess()) {
      core.context.report(event);
    }
  }

  private Optional<String> checkRoom(int spare) {
    int limit = core.context.limits().connections();
    if (core.connections.size() <= limit + spare) {
      return Optional.empty();
    }
    core.context.count(Counter.REFUSED_CONNECTIONS);
    return Optional.of("this broker has its limit of " + limit + " connections");
  }

  private void onLinkMessage(Link from, Message received, int wireBytes) {
    Message message = core.border.admit(from, received);
    if (message == null) {
      return;
    }
    Frame frame = message.frame();
    switch (frame.getBodyCase()) {
      case DIGEST -> {
        core.gossip.onDigest(from, frame.getDigest());
        core.catalog.onLinkUp(from);
        if (dialled != null) {
          dialled.onLinked();
        }
      }
      case CATALOG_DIGEST, CATALOG_NEWS -> core.catalog.onMessage(from, frame);
      case REVOCATION_DIGEST, REVOCATION -> core.border.onMessage(from, frame);
      case MARK -> connection.onMark(frame.getMark());
      case CAPS -> from.setCaps(frame.getCaps());
      case ADVERT -> core.gossip.onAdvert(from, frame.getAdvert());
      case ROUTED ->
          core.questions.onPacket(
              new Packet(frame.getRouted(), message.batches(), wireBytes), from);
      default -> core.sharing.onMessage(from, message, wireBytes);
    }
  }

  private void onClientMessage(Session from, Message message) {
    Frame frame = message.frame();
    if (frame.hasRequest()) {
      onRequest(from, frame.getRequest());
    } else {
      from.onMessage(message);
    }
    if (!frame.hasCredit() && !connection.transport().isWritable()) {
      connection.setPaused(Connection.Pause.UNREAD, true);
    }
  }

  private void onRequest(Session from, Request request) {
    Consumer<Reply.Builder> reply =
        answer -> connection.send(Frame.newBuilder().setReply(answer.setId(request.getId())));
    switch (request.getKindCase()) {
      case STATUS -> reply.accept(Reply.newBuilder().setStatus(core.status(admission.principal())));
      case EXPLAIN -> core.explainer.explain(request.getExplain(), admission.principal(), reply);
      case LEVEL -> reply.accept(Reply.newBuilder().setLevel(from.isLevel()));
      case EXECUTE, FORGET, CANCEL -> core.admin.onRequest(request, admission.principal(), reply);
      case KIND_NOT_SET -> {
        Reply.Builder unknown = Reply.newBuilder();
        unknown.getFailureBuilder().setReason("this broker is too old for that request");
        reply.accept(unknown);
      }
    }
  }

  @Override
  public void onWritable() {
    connection.onWritable();
  }

  @Override
  public void onClosed(String transportReason) {
    connection.close(transportReason);
    String reason = connection.closedBecause().orElse(transportReason);
    core.connections.remove(connection);
    admission.close();
    if (session != null) {
      session.onClosed();
    } else if (link != null) {
      String message = "Lost the link to '%s': %s".formatted(link.name(), reason);
      reportLink(new Event(Event.Kind.LINK_DOWN, link.name(), message).with("reason", reason));
      core.border.onLinkDown(link);
      core.gossip.onLinkDown(link);
      core.catalog.onLinkDown(link);
      core.sharing.onLinkDown(link);
    }
    if (dialled != null) {
      dialled.charge(connection, null);
      dialled.onFailed(reason);
    }
  }
}

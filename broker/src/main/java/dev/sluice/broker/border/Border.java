package dev.sluice.broker.border;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a broker's links and the rest of it. Used on the loop.
 *
 * <p>The same {@link Policy} serves both ends. A backbone broker enforces it with a {@link Guard};
 * an honest edge keeps back what it forbids, and so is never cut off. Between backbone brokers, or
 * without credentials, everything passes.
 */
public final class Border {
  private static final int MAX_LINKS_PER_EDGE = 16;

  final Context context;
  final Topology topology;
  final Adverts adverts;
  final Churn churn;
  final Revocations revocations;
  private final Questions questions;
  private final Expiries expiries;
  private final Map<Link, Guard> guards = new LinkedHashMap<>();

  /** Applies the revocations that the log remembers, so make it before anyone is let in. */
  public Border(Context context, Topology topology, Questions questions, Log log) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.adverts = new Adverts(topology);
    this.churn = new Churn(context.loop());
    this.revocations = new Revocations(context, topology, log);
    this.expiries = new Expiries(context, topology);
    topology.onRoutesChanged(() -> guards.values().forEach(Guard::onRoutesChanged));
  }

  /** Returns why the broker that sent a Hello may not link to this one, for its being an edge. */
  public Optional<String> fault(Hello hello, Transport transport) {
    Identity.Broker edge = transport.edge().orElse(null);
    if (edge == null) {
      return Optional.empty();
    } else if (topology.self().isEdge()) {
      return Optional.of(
          "'%s' and '%s' are both edges, and an edge reads no other site; link each to a broker whose certificate was made with --backbone"
              .formatted(topology.self().name(), edge.name()));
    }
    try {
      Overstep.unless(
          hello.getSite() == 0,
          "came as one of a site's several brokers, which need a backbone certificate");
      adverts.checkId(hello.getBroker(), edge.name());
      Overstep.unless(
          guards.keySet().stream().filter(link -> link.name().equals(edge.name())).count()
              < MAX_LINKS_PER_EDGE,
          "opened more than " + MAX_LINKS_PER_EDGE + " links");
      churn.spend(edge.name());
      return Optional.empty();
    } catch (Overstep overstep) {
      return Optional.of(report(edge, transport, overstep));
    }
  }

  /** Takes a link before anything is sent on it. {@code dialled} if this broker opened it. */
  public void onLinkUp(Link link, boolean dialled) {
    Identity.Broker edge = link.connection().transport().edge().orElse(null);
    if (edge != null) {
      Guard guard = new Guard(this, link, edge, !dialled);
      guards.put(link, guard);
      link.connection().screenBy(guard::screen);
    } else if (topology.self().isEdge()) {
      link.connection().screenBy(this::keepBack);
    }
    revocations.onLinkUp(link);
    expiries.onLinkUp(link);
  }

  /** Withdraws a link. */
  public void onLinkDown(Link link) {
    guards.remove(link);
    revocations.onLinkDown(link);
    expiries.onLinkDown(link);
  }

  /** Returns a neighbour's message as it may be acted on, or null if there is no more to do. */
  public @Nullable Message admit(Link link, Message message) {
    Guard guard = guards.get(link);
    return guard == null ? message : guard.admit(message);
  }

  /** Takes a neighbour's revocation, or its digest of them. */
  public void onMessage(Link link, Frame frame) {
    if (frame.hasRevocationDigest()) {
      revocations.onDigest(link, frame.getRevocationDigest());
    } else {
      // A backbone broker that trusts another authority too may pass on what is void here.
      var unused = revocations.learn(frame.getRevocation());
    }
  }

  private @Nullable Message keepBack(Message message) {
    if (Policy.edgeMaySend(message.frame(), topology.self().id())) {
      return message;
    }
    onWithheld(message.frame(), "'" + topology.self().name() + "' is an edge, and asks no one");
    return null;
  }

  /** Nobody should wait for the answer to a question that was not sent. */
  void onWithheld(Frame frame, String reason) {
    if (frame.hasRouted() && !frame.getRouted().getIsAnswer()) {
      questions.turnBack(frame.getRouted(), reason);
    }
  }

  /** Tells the operator of an overstep, and returns what the edge is told. */
  String report(Identity.Broker edge, Transport transport, Overstep overstep) {
    String reason = "'%s' is an edge, and %s".formatted(edge.name(), overstep.getMessage());
    context.count(Counter.EDGE_OVERSTEPS);
    context.report(
        new Event(Event.Kind.EDGE_OVERSTEPPED, edge.name(), "Cut off: " + reason)
            .with("address", transport.address())
            .with("serial", edge.serial().toString(16)));
    return reason;
  }
}

package dev.sluice.broker.core;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.admin.Admin;
import dev.sluice.broker.border.Border;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Clients;
import dev.sluice.broker.dedup.Dedups;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.events.Events;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.join.Joins;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.reach.Reach;
import dev.sluice.broker.routing.Gossip;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.broker.sharing.Sharing;
import dev.sluice.broker.upkeep.Clocks;
import dev.sluice.broker.upkeep.Space;
import dev.sluice.broker.window.Windows;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Status;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins a broker's state machines together. Made and used on the loop. */
public final class Core {
  final Context context;
  final Topology topology;
  final Gossip gossip;
  final Questions questions;
  final Border border;
  final Sharing sharing;
  final List<Operators> operators;
  final Catalog catalog;
  final UnmetPeers unmetPeers;
  final Clients clients;
  final Admin admin;
  final Explainer explainer;
  final List<Consumer<Status.Builder>> reporters = new ArrayList<>();
  final Set<Connection> connections = new LinkedHashSet<>();

  final Clocks clocks;
  private final Log log;
  final Space space;
  private final Server mqtt;
  private final Front front;
  private final Locator locator;
  private final Events events;
  private boolean stopped;
  private @Nullable String notReady;

  /** Makes a broker over an open log. */
  public Core(
      String name,
      Context context,
      Log log,
      Scratch scratch,
      JoinOptions joins,
      long maxSessionExpirySeconds) {
    this.context = context;
    this.log = log;
    this.clocks = new Clocks(context, log.clock());
    this.events = new Events(context, log);
    this.space = new Space(context, log);
    this.topology = new Topology(log.brokerId());
    this.gossip = new Gossip(context, topology, log, name);
    this.questions = new Questions(context, topology);
    this.border = new Border(context, topology, questions, log);
    this.locator = new Locator(log, questions);
    this.catalog = new Catalog(context, topology, questions, log, space, locator::origins);
    this.unmetPeers = new UnmetPeers(context, topology, log);
    this.sharing = new Sharing(context, topology, log);
    this.operators =
        operators(new Services(context, topology, questions, sharing, log, scratch), joins);
    this.clients =
        new Clients(context, topology, questions, sharing, log, catalog, unmetPeers, operators);
    this.admin =
        new Admin(
            context,
            topology,
            questions,
            catalog,
            clients,
            unmetPeers,
            status -> Reports.addFlows(this, status));
    this.explainer = new Explainer(topology, questions, sharing, operators);
    this.mqtt = new Server(context, log, catalog, clients.unstored(), maxSessionExpirySeconds);
    this.front = new Front(context, this::accept);
    mqtt.setFeeds(new Reach(front, topology, questions, mqtt));
    log.onCommit(this::onCommit);
    log.onWithdrawal(this::onWithdrawal);
    catalog.onDrop(sharing::forgetCached);
  }

  private static List<Operators> operators(Services services, JoinOptions joins) {
    return List.of(new Joins(services, joins), new Dedups(services), new Windows(services));
  }

  /** Keeps a link to a peer from now on. */
  public void dial(Peer peer, Dialler dialler) {
    unmetPeers.expect(peer);
    Quota quota = peer.allowance() == null ? null : new Quota(context, log, peer, peer.allowance());
    new Redial(this, peer, dialler, quota).dial();
  }

  /** Keeps a link to another broker of the same site, until the returned task is run. */
  public Runnable attach(Peer colleague, Dialler dialler) {
    Redial redial = new Redial(this, colleague, dialler, null);
    redial.dial();
    return redial::end;
  }

  /** Turns away all but the brokers of its own site, for a reason; with null, no longer. */
  public void setNotReady(@Nullable String reason) {
    notReady = reason;
  }

  /** Takes a connection that a client or another broker has opened. */
  public Transport.Listener accept(Transport transport) {
    return new Door(this, transport, null);
  }

  /** Takes a connection within this process, for a client that a front door has let in. */
  public Transport.Listener accept(Transport transport, Principal principal) {
    return new Door(this, transport, null).vouchFor(principal);
  }

  /** Takes nothing more, acknowledges what it has taken, and closes every connection. */
  public void stop(Runnable done) {
    stopped = true;
    events.stop();
    mqtt.stop();
    connections.forEach(connection -> connection.setPaused(Connection.Pause.STOPPING, true));
    log.drain(
        () -> {
          List.copyOf(connections)
              .forEach(connection -> connection.close("this broker is stopping"));
          mqtt.close();
          done.run();
        });
  }

  /** Returns what the broker knows of itself and the network. */
  public Status status() {
    return status(Principal.UNRESTRICTED);
  }

  /** Returns as much of that as a client may see. */
  Status status(Principal asker) {
    return Redaction.of(Reports.status(this, locator.origins(), asker), asker);
  }

  /** Adds to each status from now on. */
  public void onStatus(Consumer<Status.Builder> reporter) {
    reporters.add(reporter);
  }

  public Topology topology() {
    return topology;
  }

  public Questions questions() {
    return questions;
  }

  /** Returns where the front doors get their clients, which all take turns on the loop. */
  public Front front() {
    return front;
  }

  public Server mqtt() {
    return mqtt;
  }

  public Catalog catalog() {
    return catalog;
  }

  /** Returns why whoever sent a Hello must come back later, if so. */
  Optional<String> notReadyFor(Hello hello) {
    return Optional.ofNullable(topology.self().belongsTo(hello.getSite()) ? null : notReady);
  }

  boolean isStopped() {
    return stopped;
  }

  Hello.Builder hello() {
    return Protocol.hello()
        .setBroker(topology.self().id())
        .setName(topology.self().name())
        .setSite(log.membership().getSite())
        .setInstance(gossip.instance());
  }

  private void onWithdrawal(Log.OriginState origin) {
    locator.remove(origin);
    gossip.onOriginWithdrawn(origin);
  }

  private void onCommit(Log.Commit commit) {
    if (!commit.origin().stream().equals(Protocol.EVENTS_STREAM)) {
      context.count(Counter.READINGS_STORED, commit.batch().size());
    }
    if (locator.update(commit.origin())) {
      gossip.onOriginMade(commit.origin());
    }
    space.onCommit(commit);
    catalog.onCommit(commit);
    sharing.onCommit(commit);
    mqtt.onCommit(commit);
  }
}

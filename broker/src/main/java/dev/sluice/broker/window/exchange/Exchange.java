package dev.sluice.broker.window.exchange;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.broker.sharing.Meter;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.broker.window.partial.Room;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.PaneAsk;
import dev.sluice.proto.wire.PaneNote;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One broker's feeds and taps. Used on the loop. */
public final class Exchange {
  record TapId(long asker, long number) {}

  final Services services;
  final Context context;
  final Topology topology;
  final Questions questions;
  final Room room;

  private final Map<Channel.Key, Channel> channels = new LinkedHashMap<>();
  private final Map<TapId, Tap> taps = new LinkedHashMap<>();
  private long lastTapNumber;

  /** Starts to serve other brokers. */
  public Exchange(Services services, Room room) {
    this.services = services;
    this.context = services.context();
    this.topology = services.topology();
    this.questions = services.questions();
    this.room = room;
    // A tap from this broker's previous life must not pass for a new one.
    this.lastTapNumber = context.random().nextLong(1L << 40);
    questions.serve(Routed.BodyCase.PANE_ASK, this::onAsk);
    questions.answer(
        Routed.BodyCase.PANE_NOTE,
        (asked, reply) -> {
          onNote(asked.getFrom(), asked.getPaneNote());
          reply.accept(Routed.newBuilder());
        });
    topology.onOrigin(this::onEpoch);
    topology.onRoutesChanged(() -> channels.values().forEach(Channel::wake));
  }

  /** Starts to receive the partials of a range, which is not empty and may be endless. */
  public Receiver receive(
      Origin origin,
      Panes panes,
      long from,
      long to,
      Receiver.Target target,
      Receiver.Listener listener) {
    Receiver receiver = new Receiver(panes, to, target, listener);
    channels
        .computeIfAbsent(Channel.Key.of(origin, panes), key -> new Channel(this, key, origin))
        .add(receiver, from);
    return receiver;
  }

  /** Says what went wrong on a strand, for a subscriber. */
  public String describe(Throwable fault) {
    return "'%s' could not compute the windows: %s"
        .formatted(topology.self().name(), fault.getMessage() == null ? fault : fault.getMessage());
  }

  Relay relay(Origin origin) {
    return services.sharing().relay(origin);
  }

  long newTapNumber() {
    return ++lastTapNumber;
  }

  /** Returns the next broker on the route to one, or that one if it is this; null if none. */
  @Nullable Site nextHop(Site site) {
    List<Site> stops = topology.route(site.id()).map(Route::stops).orElse(List.of());
    return site == topology.self() ? site : stops.isEmpty() ? null : stops.get(1);
  }

  void forget(Channel.Key key, Channel channel) {
    channels.remove(key, channel);
  }

  void forget(TapId id, Tap tap) {
    taps.remove(id, tap);
  }

  private void onEpoch(Origin origin) {
    taps.values().stream().filter(t -> t.origin.id() == origin.id()).toList().forEach(Tap::close);
    for (Channel channel : channels.values()) {
      if (channel.origin().id() == origin.id()) {
        channel.onEpoch(origin);
      }
    }
  }

  private void onAsk(Call call) {
    Routed routed = call.question().routed();
    PaneAsk ask = routed.getPaneAsk();
    TapId id = new TapId(routed.getFrom(), ask.getTap());
    Tap tap = taps.get(id);
    if (tap == null && ask.hasOpening()) {
      context.offload(
          () -> Panes.of(Query.parse(ask.getOpening().getQuery())).orElseThrow(),
          (panes, fault) -> {
            if (panes == null) {
              call.refuse("'" + topology.self().name() + "' cannot read the query; upgrade it");
            } else if (call.isOpen()) {
              open(id, panes, call, ask);
            }
          });
    } else if (tap == null || !tap.onAsked(call, ask)) {
      answerForgotten(call);
    }
  }

  private void open(TapId id, Panes panes, Call call, PaneAsk ask) {
    PaneAsk.Opening opening = ask.getOpening();
    Origin origin = topology.origin(opening.getOrigin());
    if (origin == null || origin.lineage().latest() != opening.getEpoch() || taps.containsKey(id)) {
      answerForgotten(call);
    } else if (ask.getStep() != 0
        || opening.getFrom() < 0
        || (opening.hasTo()
            && (origin.site() != topology.self() || opening.getTo() < opening.getFrom()))) {
      call.refuse("'" + topology.self().name() + "' was asked for a range that it does not hold");
    } else if (taps.size() >= context.limits().flowsPerLink()) {
      context.count(Counter.REFUSED_FLOWS);
      call.refuse(
          "'%s' is serving its limit of %d windows".formatted(topology.self().name(), taps.size()));
    } else {
      Tap tap = new Tap(this, id, origin, panes, opening);
      taps.put(id, tap);
      tap.onAsked(call, ask);
    }
  }

  static void answerForgotten(Call call) {
    call.answer(Routed.newBuilder().setPanePage(PanePage.newBuilder().setForgotten(true)));
  }

  private void onNote(long asker, PaneNote note) {
    Tap tap = taps.get(new TapId(asker, note.getTap()));
    if (tap != null && note.getClose()) {
      tap.close();
    } else if (tap != null && note.hasWantedClock()) {
      tap.hurry(note.getWantedClock());
    }
  }

  /** Says what a subscription would do to the panes that this broker gets of an origin. */
  public Plan.Hop.Builder preview(Origin origin, Panes panes) {
    Channel channel = channels.get(Channel.Key.of(origin, panes));
    Plan.Hop.Builder hop = Plan.Hop.newBuilder();
    for (Feed feed : channel == null ? List.<Feed>of() : channel.feeds) {
      Optional<Panes> common =
          feed.end == Reader.ENDLESS ? feed.widenedBy(panes) : Optional.empty();
      if (common.isPresent() && hop.getAction() != Plan.Hop.Action.SHARE) {
        boolean shared = feed.panes().covers(panes);
        hop.setAction(shared ? Plan.Hop.Action.SHARE : Plan.Hop.Action.WIDEN)
            .setCover(Descriptions.shorten(feed.panes().describe()))
            .setAdded(shared ? "" : Descriptions.shorten(common.get().describe()));
      }
    }
    return hop;
  }

  /** Returns the panes that cross this broker's links, in either direction. */
  public Stream<Status.Flow> flows() {
    Stream<Status.Flow> incoming =
        channels.values().stream()
            .flatMap(
                channel ->
                    channel.feeds.stream()
                        .filter(feed -> channel.origin().site() != topology.self())
                        .map(feed -> describe(channel.origin(), feed)));
    Stream<Status.Flow> outgoing =
        taps.entrySet().stream()
            .filter(entry -> entry.getKey().asker != topology.self().id())
            .map(entry -> describe(entry.getKey(), entry.getValue()));
    return Stream.concat(incoming, outgoing);
  }

  private Status.Flow describe(Origin origin, Feed feed) {
    Site server = feed.server() == null ? origin.site() : feed.server();
    int onward = (int) feed.receivers().stream().filter(Receiver::isOnward).count();
    return describe(origin, feed.panes(), feed.meter)
        .setFrom(server.name())
        .setTo(topology.self().name())
        .setState(feed.end != Reader.ENDLESS ? "gap" : feed.isLive() ? "live" : "catching up")
        .setSubscribers(feed.receivers().size() - onward)
        .setOnwardFlows(onward)
        .build();
  }

  private Status.Flow describe(TapId id, Tap tap) {
    return describe(tap.origin, tap.panes, tap.meter)
        .setFrom(topology.self().name())
        .setTo(
            topology
                .route(id.asker)
                .map(r -> r.stops().get(r.stops().size() - 1).name())
                .orElse(""))
        .setState(tap.isEndless() ? "live" : "gap")
        .build();
  }

  private Status.Flow.Builder describe(Origin origin, Panes panes, Meter meter) {
    return meter
        .report(relay(origin))
        .setCover(Descriptions.of(panes.where()))
        .setFields(Descriptions.shorten(panes.describe()));
  }
}

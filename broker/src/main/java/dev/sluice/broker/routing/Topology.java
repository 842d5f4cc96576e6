package dev.sluice.broker.routing;

import com.google.protobuf.ByteString;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Lineage;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This broker's picture of the network: brokers, origins, its own links, and routes. */
public final class Topology {
  private final Site self;
  private final Map<Long, Site> sites = new TreeMap<>();
  private final Map<Long, Origin> origins = new HashMap<>();
  private final Map<String, Map<Long, Origin>> originsByStream = new HashMap<>();
  private final Map<Long, List<Link>> linksByNeighbour = new TreeMap<>();
  private final List<Consumer<Origin>> originListeners = new ArrayList<>();
  private final List<Consumer<Origin>> lossListeners = new ArrayList<>();
  private final List<Runnable> routeListeners = new ArrayList<>();
  private final Set<Long> forgotten = new HashSet<>();
  private final Set<ByteString> revokedSerials = new HashSet<>();
  private final Map<Long, Routes> othersRoutes = new HashMap<>();
  private @Nullable Routes routes;

  /** Makes the picture of a broker that knows only its own id. */
  public Topology(long selfId) {
    self = new Site(selfId);
    sites.put(selfId, self);
  }

  /** Adds a listener for each new origin, and each new epoch of a known one. */
  public void onOrigin(Consumer<Origin> listener) {
    originListeners.add(listener);
  }

  /** Adds a listener for each origin that its broker has no more, as after a restore. */
  public void onOriginLost(Consumer<Origin> listener) {
    lossListeners.add(listener);
  }

  /** Adds a listener for any link, anywhere, coming up or going down. */
  public void onRoutesChanged(Runnable listener) {
    routeListeners.add(listener);
  }

  public Site self() {
    return self;
  }

  /**
   * Returns the brokers that this one may ask and must wait for, itself included: those that it
   * {@link #expects}, or at an edge itself alone.
   */
  public Collection<Site> sites() {
    return self.isEdge() ? List.of(self) : allSites().stream().filter(this::expects).toList();
  }

  /** Returns those of the {@link #sites} that may have origins. */
  public Collection<Site> holders() {
    Collection<Site> candidates = self.isEdge() ? List.of(self) : sites.values();
    return candidates.stream().filter(site -> !site.isGateway() && expects(site)).toList();
  }

  /** Returns every broker met, forgotten and revoked ones too. */
  public Collection<Site> allSites() {
    return Collections.unmodifiableCollection(sites.values());
  }

  /** Leaves a broker and its origins out of the picture while it is out of reach, or ends that. */
  public void setForgotten(long broker, boolean isForgotten) {
    if (isForgotten ? forgotten.add(broker) : forgotten.remove(broker)) {
      routeListeners.forEach(Runnable::run);
    }
  }

  /** Leaves out, as if forgotten, any broker that was last heard of with this certificate. */
  public void setRevoked(ByteString serial) {
    if (revokedSerials.add(serial)
        && sites.values().stream().anyMatch(site -> site.serial().equals(serial))) {
      routeListeners.forEach(Runnable::run);
    }
  }

  /**
   * Returns whether a broker is in reach, or is to be waited for: not forgotten, revoked or a
   * gateway.
   */
  public boolean expects(Site site) {
    return !(site.isGateway()
            || forgotten.contains(site.id())
            || revokedSerials.contains(site.serial()))
        || isReachable(site);
  }

  private boolean expectsAll() {
    return forgotten.isEmpty() && revokedSerials.isEmpty();
  }

  /** Returns whether a broker is left out for its certificate, and has not been forgotten yet. */
  public boolean isRevoked(Site site) {
    return revokedSerials.contains(site.serial())
        && !forgotten.contains(site.id())
        && !isReachable(site);
  }

  /** Returns the brokers with an origin of a stream that {@link #isRevoked} leaves out. */
  public List<Site> revokedHolders(String stream) {
    return revokedSerials.isEmpty()
        ? List.of()
        : originsByStream.getOrDefault(stream, Map.of()).values().stream()
            .map(Origin::site)
            .distinct()
            .filter(this::isRevoked)
            .toList();
  }

  /** Returns what someone who asks this broker should know, if it is an edge. */
  public Optional<String> edgeNotice() {
    return self.isEdge()
        ? Optional.of(
            "'%s' is an edge, and sees only its own site; a backbone broker sees them all"
                .formatted(self.name()))
        : Optional.empty();
  }

  public @Nullable Site site(long id) {
    return sites.get(id);
  }

  public @Nullable Origin origin(long id) {
    return origins.get(id);
  }

  /** Returns the streams that have had an origin, in no order. */
  public Set<String> streams() {
    return Collections.unmodifiableSet(originsByStream.keySet());
  }

  /** Returns a stream's known origins, in reach or not. */
  public Collection<Origin> origins(String stream) {
    Collection<Origin> all = originsByStream.getOrDefault(stream, Map.of()).values();
    return expectsAll()
        ? Collections.unmodifiableCollection(all)
        : all.stream().filter(origin -> expects(origin.site())).toList();
  }

  /** Returns this broker's links. */
  public Stream<Link> links() {
    return linksByNeighbour.values().stream().flatMap(List::stream);
  }

  /** Returns the least-cost route to a broker, if it is in reach. */
  public Optional<Route> route(long broker) {
    if (routes == null) {
      routes = new Routes(self.id(), sites);
    }
    return routes.to(broker);
  }

  /** Returns an origin's broker and its route to here, as a plan shows them. */
  public Plan.Origin describe(Origin origin) {
    List<Site> stops = route(origin.site().id()).map(Route::stops).orElse(List.of());
    Plan.Origin.Builder entry = Plan.Origin.newBuilder().setBroker(origin.site().name());
    for (int i = stops.size() - 1; i >= 0; i--) {
      if (i == 0 || !stops.get(i).name().equals(stops.get(i - 1).name())) {
        entry.addRoute(stops.get(i).name());
      }
    }
    return entry.build();
  }

  /** Returns the least-cost route between any two brokers, if there is one. */
  public Optional<Route> route(long from, long to) {
    return sites.containsKey(from)
        ? othersRoutes.computeIfAbsent(from, id -> new Routes(id, sites)).to(to)
        : Optional.empty();
  }

  public boolean isReachable(Site site) {
    return site == self || route(site.id()).isPresent();
  }

  /** Returns the first link of the route to another broker, or null if there is none. */
  public @Nullable Link linkToward(long broker) {
    List<Site> stops = route(broker).map(Route::stops).orElse(List.of());
    return stops.size() < 2 ? null : bestLinkTo(stops.get(1).id());
  }

  /**
   * Of several links to one neighbour, takes the cheapest, then the newest: the old may be dead.
   */
  private @Nullable Link bestLinkTo(long neighbour) {
    Link best = null;
    for (Link link : linksByNeighbour.getOrDefault(neighbour, List.of())) {
      if (best == null || link.cost() <= best.cost()) {
        best = link;
      }
    }
    return best;
  }

  /** Returns why the broker that sent a Hello may not join: another is live in its place. */
  public Optional<String> conflictWith(Hello hello, boolean fromEdge) {
    if (hello.getInstance() == self.instance()) {
      return Optional.of("'" + self.name() + "' has dialled itself");
    }
    for (Site site : sites.values()) {
      boolean sameFolder = site.id() == hello.getBroker();
      // A site's brokers share its name, and its log settles who holds a partition.
      boolean colleague = site.belongsTo(hello.getSite()) && (!sameFolder || site.isPartition());
      // An edge that has taken a backbone broker's id must not keep that one out.
      boolean yields = site.isEdge() && !fromEdge && !site.name().equals(hello.getName());
      if ((sameFolder || site.name().equals(hello.getName()))
          && !yields
          && !colleague
          && site.instance() != hello.getInstance()
          && isReachable(site)) {
        return Optional.of(
            sameFolder
                ? "'%s' has a copy of the data folder of '%s', which is live; see 'sluice reidentify'"
                    .formatted(hello.getName(), site.name())
                : "a broker named '%s' is live already; give this one another --name"
                    .formatted(site.name()));
      }
    }
    return Optional.empty();
  }

  void addLink(Link link) {
    linksByNeighbour.computeIfAbsent(link.broker(), id -> new ArrayList<>()).add(link);
  }

  void removeLink(Link link) {
    linksByNeighbour.computeIfPresent(
        link.broker(), (id, links) -> links.remove(link) && links.isEmpty() ? null : links);
  }

  List<Advert.Neighbour> neighbours() {
    List<Advert.Neighbour> neighbours = new ArrayList<>();
    linksByNeighbour.forEach(
        (id, links) -> {
          int cost = links.stream().mapToInt(Link::cost).min().orElseThrow();
          boolean edge = links.stream().anyMatch(Link::isToEdge);
          neighbours.add(
              Advert.Neighbour.newBuilder().setBroker(id).setCost(cost).setEdge(edge).build());
        });
    return neighbours;
  }

  /**
   * Takes a newer advert. {@code flood} runs before any listener does, so that the advert precedes,
   * on every link, whatever they send because of it.
   */
  void apply(Advert advert, Consumer<Site> flood) {
    Site site = sites.computeIfAbsent(advert.getStamp().getBroker(), Site::new);
    boolean linksChanged = site.changesLinks(advert);
    Set<Long> lost = new LinkedHashSet<>();
    if (advert.getStamp().getRun() != site.stamp().getRun()) {
      site.origins().forEach(entry -> lost.add(entry.getId()));
      advert.getOriginsList().forEach(entry -> lost.remove(entry.getId()));
    }
    site.apply(advert);
    if (linksChanged) {
      routes = null;
      othersRoutes.clear();
    }
    flood.accept(site);
    lost.forEach(this::remove);
    for (Advert.Origin entry : advert.getOriginsList()) {
      Origin origin =
          new Origin(entry.getId(), entry.getStream(), site, new Lineage(entry.getEpochsList()));
      if (!origin.equals(origins.put(origin.id(), origin))) {
        originsByStream
            .computeIfAbsent(origin.stream(), stream -> new LinkedHashMap<>())
            .put(origin.id(), origin);
        originListeners.forEach(listener -> listener.accept(origin));
      }
    }
    if (linksChanged) {
      routeListeners.forEach(Runnable::run);
    }
  }

  private void remove(long id) {
    Origin origin = origins.remove(id);
    if (origin != null) {
      originsByStream.computeIfPresent(
          origin.stream(), (stream, all) -> all.remove(id) != null && all.isEmpty() ? null : all);
      lossListeners.forEach(listener -> listener.accept(origin));
    }
  }
}

package dev.sluice.broker.routing;

import com.google.protobuf.ByteString;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Digest;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Stamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@link Topology} in step with the neighbours', and on disk.
 *
 * <p>A new link opens with a digest each way; from then on each end knows what the other has, and
 * sends only news. A broker's adverts are ordered by run, then revision. A run is seeded by the
 * clock, which is not trusted: a broker that hears of a later run under its own id outbids it.
 *
 * <p>An edge is told only part of each advert, so it keeps none on disk: were it later made a
 * backbone broker, its digest would pass them off as whole.
 */
public final class Gossip {
  private static final Logger LOGGER = LoggerFactory.getLogger(Gossip.class);
  private static final String RIVAL_KEY = "rival";
  private static final int RANDOM_RUN_BITS = 20;

  private final Context context;
  private final Topology topology;
  private final Log log;
  private final String name;
  private final long instance;
  private final Map<Link, Map<Long, Stamp>> knownTo = new LinkedHashMap<>();
  private final Set<Long> outbidInstances = new HashSet<>();
  private final Acquaintances acquaintances;

  /** Starts from the log's own origins, and the brokers that it remembers. */
  public Gossip(Context context, Topology topology, Log log, String name) {
    this.context = context;
    this.topology = topology;
    this.log = log;
    this.name = name;
    this.instance = context.random().nextLong();
    this.acquaintances = new Acquaintances(context.loop(), log);
    long millis = TimeUnit.NANOSECONDS.toMillis(Math.max(0, context.loop().wallNanos()));
    beginRun(millis, log.origins().stream().map(Gossip::entryFor).toList());
    if (!context.isEdge()) {
      acquaintances.recall(topology);
    }
  }

  /** Returns the least run of a broker that starts at a time. */
  public static long runAt(Instant start) {
    return start.toEpochMilli() << RANDOM_RUN_BITS;
  }

  /** Returns the id of this running process. */
  public long instance() {
    return instance;
  }

  /** Opens a link. It carries no route until the neighbour's digest has come. */
  public void onLinkUp(Link link) {
    Digest.Builder digest = Digest.newBuilder();
    topology.allSites().forEach(site -> digest.addStamps(site.stamp()));
    link.send(Frame.newBuilder().setDigest(digest));
  }

  /** Withdraws a link. */
  public void onLinkDown(Link link) {
    if (knownTo.remove(link) != null) {
      topology.removeLink(link);
      announceLinks();
    }
  }

  /** Sends a neighbour what it lacks, and starts to route over its link. */
  public void onDigest(Link link, Digest digest) {
    Map<Long, Stamp> known = new HashMap<>();
    digest.getStampsList().forEach(stamp -> known.put(stamp.getBroker(), stamp));
    if (knownTo.put(link, known) != null) {
      throw new IllegalArgumentException("a second digest");
    }
    topology.addLink(link);
    for (Site site : topology.allSites()) {
      if (site != topology.self()) {
        tell(link, known, site);
      }
    }
    announceLinks();
  }

  /** Takes an advert, and passes it on if it is news. */
  public void onAdvert(Link link, Advert advert) {
    Stamp stamp = advert.getStamp();
    Map<Long, Stamp> known = knownTo.get(link);
    if (known == null || advert.getOriginsList().stream().anyMatch(o -> o.getEpochsCount() == 0)) {
      throw new IllegalArgumentException("a malformed advert");
    }
    known.merge(stamp.getBroker(), stamp, (a, b) -> Site.AGE.compare(a, b) > 0 ? a : b);
    Site site = topology.site(stamp.getBroker());
    if (site != null && !site.isNews(stamp)) {
      return;
    }
    if (site == topology.self()) {
      onRival(advert);
      return;
    }
    boolean worthSaving =
        site == null
            || advert.getOriginsCount() > 0
            || stamp.getRun() != site.stamp().getRun()
            || !advert.getSerial().equals(site.serial())
            || !advert.getName().equals(site.name());
    topology.apply(
        advert,
        changed -> {
          flood(changed);
          if (worthSaving && !context.isEdge()) {
            acquaintances.onChanged(changed);
          }
        });
  }

  /** Announces an origin that this broker's log has just made. */
  public void onOriginMade(Log.OriginState origin) {
    Advert.Builder advert = nextRevision();
    announce(
        advert.addOrigins(
            entryFor(origin).toBuilder().setRevision(advert.getStamp().getRevision())));
  }

  /** Announces that this broker's log has an origin no more. */
  public void onOriginWithdrawn(Log.OriginState origin) {
    beginRun(
        ordinalAfter(topology.self().stamp()),
        topology.self().origins().stream().filter(each -> each.getId() != origin.id()).toList());
  }

  // An earlier life of this broker cannot answer a bid. A live copy does, and then one must yield.
  private void onRival(Advert rival) {
    if (topology.self().isPartition()) {
      // Only its present holder can write to a partition, and so only that one bids.
      log.remember(RIVAL_KEY, rival.getStamp().toByteArray());
      log.whenRemembered(
          stored -> {
            if (stored && Site.AGE.compare(rival.getStamp(), topology.self().stamp()) > 0) {
              outbid(rival);
            }
          });
    } else if (outbidInstances.add(rival.getInstance()) || prevailsOver(rival)) {
      outbid(rival);
    } else {
      String reason =
          "'%s' runs on a copy of the data folder of '%s'".formatted(rival.getName(), name);
      LOGGER.error(
          "{}; leaving the network to it, and going on storing. Stop the copy, and run sluice reidentify on it",
          reason);
      outbidInstances.clear();
      topology.links().toList().forEach(link -> link.connection().refuse(reason));
    }
  }

  private boolean prevailsOver(Advert rival) {
    return rival.getEdge() == context.isEdge() ? instance < rival.getInstance() : rival.getEdge();
  }

  private void outbid(Advert rival) {
    beginRun(ordinalAfter(rival.getStamp()), List.copyOf(topology.self().origins()));
  }

  private static long ordinalAfter(Stamp stamp) {
    return (stamp.getRun() >>> RANDOM_RUN_BITS) + 1;
  }

  private void beginRun(long ordinal, List<Advert.Origin> origins) {
    long run = (ordinal << RANDOM_RUN_BITS) | context.random().nextLong(1, 1L << RANDOM_RUN_BITS);
    Advert.Builder advert = nextRevision();
    for (Advert.Origin origin : origins) {
      advert.addOrigins(origin.toBuilder().setRevision(advert.getOriginsCount() + 1L));
    }
    advert.getStampBuilder().setRun(run).setRevision(origins.size() + 1L);
    announce(advert.setLinksRevision(0));
  }

  private Advert.Builder nextRevision() {
    Stamp stamp = topology.self().stamp();
    Advert.Builder advert = Advert.newBuilder();
    if (log.membership().getSite() != 0) {
      advert.setMembership(log.membership());
    }
    return advert
        .setStamp(stamp.toBuilder().setRevision(stamp.getRevision() + 1))
        .setName(name)
        .setInstance(instance)
        .setEdge(context.isEdge())
        .setSerial(
            context
                .gate()
                .self()
                .map(self -> Site.serialOf(self.serial()))
                .orElse(ByteString.EMPTY))
        .setLinksRevision(topology.self().linksRevision())
        .addAllNeighbours(topology.neighbours());
  }

  private void announceLinks() {
    Advert.Builder advert = nextRevision();
    announce(advert.setLinksRevision(advert.getStamp().getRevision()));
  }

  private void announce(Advert.Builder advert) {
    topology.apply(advert.build(), this::flood);
  }

  private void flood(Site site) {
    knownTo.forEach((link, known) -> tell(link, known, site));
  }

  private static void tell(Link link, Map<Long, Stamp> known, Site site) {
    Stamp theirs = known.get(site.id());
    if (theirs == null || Site.AGE.compare(theirs, site.stamp()) < 0) {
      link.send(Frame.newBuilder().setAdvert(site.since(theirs)));
      known.put(site.id(), site.stamp());
    }
  }

  private static Advert.Origin entryFor(Log.OriginState origin) {
    return Advert.Origin.newBuilder()
        .setId(origin.id())
        .setStream(origin.stream())
        .addAllEpochs(origin.lineage().epochs())
        .build();
  }
}

package dev.sluice.broker.border;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.routing.Gossip;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Digest;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks what an edge says of itself, and cuts down what it is told of others.
 *
 * <p>A certificate holds a name and no ids, so an id belongs to the name under which it was first
 * seen. Ids are random, and an edge is never told those of another edge or of any other origin.
 * Ceilings are by name too, since an edge can make up as many ids as it likes.
 */
final class Adverts {
  /** Each wiped disk makes a new broker, which counts until it is forgotten. */
  private static final int MAX_BROKERS_PER_NAME = 16;

  private static final int MAX_ORIGINS_PER_NAME = 2 * Limits.EDGE_STREAMS;

  /** All of a broker's origins must fit one frame, or the backbone could not pass them on. */
  private static final long MAX_ORIGIN_BYTES_PER_NAME = 10 << 20;

  private static final long EPOCH_BYTES = 16;
  private static final int MAX_NEIGHBOURS = 64;

  /** Runs keep this far from the last there is, so that the next start can always outbid them. */
  private static final long LATEST_FIRST_RUN = Gossip.runAt(Instant.parse("2150-01-01T00:00:00Z"));

  private static final long LONGEST_OUTBID = Gossip.runAt(Instant.ofEpochSecond(1));

  private final Topology topology;

  Adverts(Topology topology) {
    this.topology = topology;
  }

  /** Checks that an edge of some name may go by a broker's id. */
  void checkId(long broker, String name) throws Overstep {
    Site site = topology.site(broker);
    if (site != null) {
      Overstep.unless(
          site.name().equals(name) && site != topology.self(),
          "has the id of another broker; if its data folder was renamed or copied, run 'sluice"
              + " reidentify'");
    } else {
      Overstep.unless(
          namesakes(broker, name).size() < MAX_BROKERS_PER_NAME,
          "has come with more than %d data folders; 'sluice forget %s' clears the earlier ones"
              .formatted(MAX_BROKERS_PER_NAME, name));
    }
  }

  /**
   * Returns an edge's own advert as the backbone will know it. That is made anew, so a field which
   * is not checked here goes no further.
   */
  Advert vouchFor(Advert claimed, Link link, Identity.Broker edge) throws Overstep {
    checkId(link.broker(), edge.name());
    Overstep.unless(
        claimed.getName().equals(edge.name()) && claimed.getInstance() == link.instance(),
        "advertised itself as another broker");
    Overstep.unless(claimed.getEdge(), "advertised itself as a backbone broker");
    Overstep.unless(claimed.getNeighboursCount() <= MAX_NEIGHBOURS, "advertised too many links");
    Site site = topology.site(link.broker());
    long run = claimed.getStamp().getRun();
    Overstep.unless(
        run > 0
            && (run <= LATEST_FIRST_RUN
                || (site != null && run - LONGEST_OUTBID <= site.stamp().getRun())),
        "advertised a start that lies a century ahead; is its clock right?");
    if (site == null || site.isNews(claimed.getStamp())) {
      checkOrigins(claimed, site != null && site.stamp().getRun() == run ? site : null);
    }
    Advert.Builder advert =
        Advert.newBuilder()
            .setName(edge.name())
            .setEdge(true)
            .setSerial(Site.serialOf(edge.serial()))
            .setInstance(link.instance())
            .setLinksRevision(claimed.getLinksRevision())
            .addAllOrigins(claimed.getOriginsList());
    advert
        .getStampBuilder()
        .setBroker(link.broker())
        .setRun(run)
        .setRevision(claimed.getStamp().getRevision());
    for (Advert.Neighbour each : claimed.getNeighboursList()) {
      advert.addNeighboursBuilder().setBroker(each.getBroker()).setCost(each.getCost());
    }
    return advert.build();
  }

  /** Checks the origins that an advert adds to those of its run so far, if it is not the first. */
  private void checkOrigins(Advert advert, @Nullable Site sameRun) throws Overstep {
    Load load = new Load();
    namesakes(advert.getStamp().getBroker(), advert.getName())
        .forEach(site -> site.origins().forEach(load::add));
    long known = 0;
    if (sameRun != null) {
      sameRun.origins().forEach(load::add);
      known = sameRun.stamp().getRevision();
    }
    Set<Long> ids = new HashSet<>();
    long previous = 0;
    for (Advert.Origin entry : advert.getOriginsList()) {
      Origin held = topology.origin(entry.getId());
      Overstep.unless(
          held == null || held.site().id() == advert.getStamp().getBroker(),
          "advertised an origin of another broker");
      boolean isNew = entry.getRevision() > known;
      Overstep.unless(
          isWellFormed(entry)
              && ids.add(entry.getId())
              && entry.getRevision() > previous
              && entry.getRevision() <= advert.getStamp().getRevision()
              && (held == null || held.stream().equals(entry.getStream()))
              && (sameRun == null || (isNew ? held == null : sameRun.holds(entry))),
          "advertised a malformed origin");
      previous = entry.getRevision();
      if (isNew) {
        load.add(entry);
      }
    }
    Overstep.unless(
        load.origins <= MAX_ORIGINS_PER_NAME && load.bytes <= MAX_ORIGIN_BYTES_PER_NAME,
        "advertised more than %d origins, or %d MiB of them, with those of its earlier data folders"
            .formatted(MAX_ORIGINS_PER_NAME, MAX_ORIGIN_BYTES_PER_NAME >> 20));
  }

  private static boolean isWellFormed(Advert.Origin entry) {
    return entry.getEpochsCount() > 0
        && entry.getStream().length() <= Protocol.MAX_STREAM_NAME_CHARS
        && entry.getStream().chars().noneMatch(Character::isISOControl);
  }

  private List<Site> namesakes(long broker, String name) {
    return topology.sites().stream()
        .filter(site -> site.id() != broker && site.name().equals(name))
        .toList();
  }

  /** Returns as much of an advert as an edge needs to find the way back to whoever asks it. */
  static Advert abridge(Advert advert, long edge) {
    Advert.Builder told = advert.toBuilder().clearOrigins().clearNeighbours();
    advert.getNeighboursList().stream()
        .filter(neighbour -> !neighbour.getEdge() || neighbour.getBroker() == edge)
        .forEach(told::addNeighbours);
    return told.build();
  }

  /** Returns what a digest says of some brokers. */
  static Digest keep(Digest digest, LongPredicate brokers) {
    Digest.Builder kept = Digest.newBuilder();
    digest.getStampsList().stream()
        .filter(stamp -> brokers.test(stamp.getBroker()))
        .forEach(kept::addStamps);
    return kept.build();
  }

  /** What the origins under one name make every backbone broker hold. */
  private static final class Load {
    int origins;
    long bytes;

    void add(Advert.Origin entry) {
      origins++;
      bytes += Math.max(entry.getSerializedSize(), EPOCH_BYTES * entry.getEpochsCount());
    }
  }
}

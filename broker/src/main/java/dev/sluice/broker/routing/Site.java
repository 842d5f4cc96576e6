package dev.sluice.broker.routing;

import com.google.protobuf.ByteString;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Membership;
import dev.sluice.proto.wire.Stamp;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What is known of one broker, this one included: the sum of its adverts. */
public final class Site {
  static final Comparator<Stamp> AGE =
      Comparator.comparingLong(Stamp::getRun).thenComparingLong(Stamp::getRevision);

  private final NavigableMap<Long, Advert.Origin> originsByRevision = new TreeMap<>();
  private Advert latest;

  Site(long id) {
    latest = Advert.newBuilder().setStamp(Stamp.newBuilder().setBroker(id)).build();
  }

  public long id() {
    return stamp().getBroker();
  }

  public String name() {
    return latest.getName();
  }

  /** Returns whether it is one share of a site's readings, which may move to another process. */
  public boolean isPartition() {
    return latest.getMembership().getRole() == Membership.Role.PARTITION;
  }

  /** Returns whether it stores nothing, so that no answer can lack it. */
  public boolean isGateway() {
    return latest.getMembership().getRole() == Membership.Role.GATEWAY;
  }

  /** Returns whether it belongs to the site of several brokers that has this id. */
  public boolean belongsTo(long site) {
    return site != 0 && latest.getMembership().getSite() == site;
  }

  /** Returns whether it is another broker of the same site of several. */
  public boolean isColleagueOf(Site other) {
    return other != this && belongsTo(other.latest.getMembership().getSite());
  }

  /** Says, to a stream's subscribers, that it no longer has its origin. */
  public String describeLoss(String stream) {
    return (isPartition()
            ? "a part of '%s' at '%s' is gone, as when Kafka's topic is deleted"
            : "the log of '%s' at '%s' has gone back to an older copy, which holds none of it")
        .formatted(stream, name());
  }

  /** Returns whether it is an edge, through which no route passes. */
  public boolean isEdge() {
    return latest.getEdge();
  }

  /** Returns a certificate's serial number as adverts hold it. */
  public static ByteString serialOf(BigInteger serial) {
    return ByteString.copyFrom(serial.toByteArray());
  }

  ByteString serial() {
    return latest.getSerial();
  }

  long instance() {
    return latest.getInstance();
  }

  long linksRevision() {
    return latest.getLinksRevision();
  }

  /** Returns how far its adverts have got. */
  public Stamp stamp() {
    return latest.getStamp();
  }

  List<Advert.Neighbour> neighbours() {
    return latest.getNeighboursList();
  }

  /** Returns its origins as it advertises them. */
  public Collection<Advert.Origin> origins() {
    return Collections.unmodifiableCollection(originsByRevision.values());
  }

  /** Returns whether it has advertised an origin in just this way. */
  public boolean holds(Advert.Origin origin) {
    return Objects.equals(origin, originsByRevision.get(origin.getRevision()));
  }

  /** Returns whether an advert with this stamp is newer than all before it. */
  public boolean isNews(Stamp stamp) {
    return AGE.compare(stamp, stamp()) > 0;
  }

  /** Returns whether a newer advert adds origins, and leaves the routes as they are. */
  public boolean onlyGainsOrigins(Advert advert) {
    return !changesLinks(advert)
        && advert.getOriginsList().stream()
            .anyMatch(each -> each.getRevision() > stamp().getRevision());
  }

  boolean changesLinks(Advert advert) {
    return advert.getStamp().getRun() != stamp().getRun()
        || advert.getLinksRevision() != linksRevision()
        || advert.getEdge() != isEdge();
  }

  /** Returns the ids of the brokers that it was linked to when last heard of. */
  public List<Long> neighbourIds() {
    return neighbours().stream().map(Advert.Neighbour::getBroker).toList();
  }

  /** Returns the streams of which it has an origin. */
  public List<String> streams() {
    return origins().stream().map(Advert.Origin::getStream).toList();
  }

  /** Takes an advert that is newer than all before it. */
  void apply(Advert advert) {
    if (advert.getStamp().getRun() != stamp().getRun()) {
      originsByRevision.clear();
    }
    advert.getOriginsList().forEach(origin -> originsByRevision.put(origin.getRevision(), origin));
    latest = advert.toBuilder().clearOrigins().build();
  }

  /** Returns the advert that brings someone from a stamp, or from nothing, up to date. */
  Advert since(@Nullable Stamp known) {
    long revision = known != null && known.getRun() == stamp().getRun() ? known.getRevision() : 0;
    return latest.toBuilder()
        .addAllOrigins(originsByRevision.tailMap(revision, false).values())
        .build();
  }
}

package dev.sluice.broker.client;

import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.proto.wire.Locate;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Routed;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Asks brokers for positions on a subscription's behalf, with one question to each at a time. */
final class Locating {
  /** A position in an origin's present lineage. */
  record Found(Origin origin, long position) {}

  private final Clients clients;
  private final Extent extent;
  private final boolean findsEnds;
  private final Set<String> toldDenials = new HashSet<>();
  private final Set<Long> asked = new HashSet<>();

  /** If it {@code findsEnds}, a broker that is denied the stream is taken to have none of it. */
  Locating(Clients clients, Extent extent, boolean findsEnds) {
    this.findsEnds = findsEnds;
    this.clients = clients;
    this.extent = extent;
  }

  /**
   * Asks, unless the broker is out of reach or has yet to answer. The subscription is reviewed
   * afterwards, answer or not, and so asks again if it must.
   */
  void ask(Site site, Locate.Builder locate, Consumer<List<Found>> onAnswer) {
    if (clients.topology.isReachable(site) && asked.add(site.id())) {
      clients.questions.ask(
          site,
          Routed.newBuilder().setLocate(locate.setStream(extent.stream)),
          answer -> {
            asked.remove(site.id());
            answer.ifPresent(routed -> take(site, locate, routed.getPositions(), onAnswer));
            extent.reviewSoon();
          });
    }
  }

  private void take(
      Site site, Locate.Builder locate, Positions positions, Consumer<List<Found>> onAnswer) {
    List<Found> found = new ArrayList<>();
    for (Positions.Entry entry : positions.getEntriesList()) {
      Origin origin = clients.topology.origin(entry.getOrigin());
      if (origin == null || origin.lineage().latest() != entry.getEpoch()) {
        // The broker has started again since it answered.
        ask(site, locate, onAnswer);
        return;
      }
      found.add(new Found(origin, entry.getPosition()));
    }
    if (positions.hasDenial()) {
      String text =
          "'%s' at '%s' cannot be read: %s"
              .formatted(extent.stream, site.name(), Descriptions.shorten(positions.getDenial()));
      if (toldDenials.add(text)) {
        extent.subscription.notice(text, findsEnds);
      }
    }
    onAnswer.accept(findsEnds && positions.hasDenial() ? List.of() : found);
  }

  boolean isAsking() {
    return !asked.isEmpty();
  }
}

package dev.sluice.broker.client;

import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.wire.Locate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Where a one-time query ends at each origin: its head, asked for after the query began. Every
 * broker is asked, since news of an origin may still be on its way.
 */
final class Ends {
  private final Extent extent;
  private final Locating locating;
  private final Map<Long, Long> heads = new HashMap<>();
  private final Set<Long> answered = new HashSet<>();

  Ends(Extent extent, Clients clients) {
    this.extent = extent;
    this.locating = new Locating(clients, extent, /* findsEnds= */ true);
  }

  /** Asks each broker in reach that has not answered. */
  void ask() {
    for (Site site : extent.sites()) {
      if (!hasAnswered(site)) {
        locating.ask(
            site,
            Locate.newBuilder(),
            entries -> {
              entries.forEach(each -> heads.put(each.origin().id(), each.position()));
              answered.add(site.id());
            });
      }
    }
  }

  OptionalLong at(Origin origin) {
    return hasAnswered(origin.site())
        ? OptionalLong.of(heads.getOrDefault(origin.id(), 0L))
        : OptionalLong.empty();
  }

  /** Asks a broker again: its log no longer reaches the head that it gave. */
  void forget(Origin origin) {
    answered.remove(origin.site().id());
  }

  boolean hasAnswered(Site site) {
    return answered.contains(site.id());
  }

  boolean isAsking() {
    return locating.isAsking();
  }
}

package dev.sluice.broker.client;

import dev.sluice.broker.routing.Site;
import java.util.HashMap;
import java.util.Map;

/** Tells a live subscriber, once each time, that a stream's site has gone or come back. */
final class ReachNotices {
  private enum Gone {
    MISSING,
    REVOKED
  }

  private final Subscription subscription;
  private final Clients clients;
  private final String stream;
  private final Map<Site, Gone> told = new HashMap<>();

  ReachNotices(Subscription subscription, String stream) {
    this.subscription = subscription;
    this.clients = subscription.session.clients;
    this.stream = stream;
  }

  /** Returns the notice of a revoked site, with what follows from that. */
  static String revoked(Site site, String outcome) {
    return "the certificate of '%s' was revoked, so %s; 'sluice forget %s' ends this notice"
        .formatted(site.name(), outcome, site.name());
  }

  /** Looks at a site that is waited for. */
  void review(Site site) {
    if (clients.absences.isMissing(site)) {
      if (told.putIfAbsent(site, Gone.MISSING) == null && !isColleagueMissing(site)) {
        tell(
            "'%s' is out of reach; its readings of '%s' will follow when it is back"
                .formatted(site.name(), stream));
      }
    } else if (clients.topology.isReachable(site)
        && told.remove(site) != null
        && !isColleagueMissing(site)) {
      tell("'%s' is back in reach".formatted(site.name()));
    }
  }

  void onRevoked(Site site) {
    if (told.put(site, Gone.REVOKED) != Gone.REVOKED) {
      tell(revoked(site, "its readings of '" + stream + "' are not waited for"));
    }
  }

  /** Brokers that share a name are spoken of as one. */
  private boolean isColleagueMissing(Site site) {
    return told.entrySet().stream()
        .anyMatch(each -> each.getValue() == Gone.MISSING && each.getKey().isColleagueOf(site));
  }

  private void tell(String text) {
    subscription.notice(text, false);
  }
}

package dev.sluice.broker.border;

import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.routing.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Warns before the authority, this broker's certificate or a neighbour's ends. Neighbours are
 * watched because a remote site's own warning may reach nobody. It goes by the gate's clock, so a
 * gateway that boots in 1970 warns all the same.
 */
final class Expiries {
  /** Time enough to visit every site. */
  private static final Duration NOTICE = Duration.ofDays(180);

  private static final Duration URGENT = Duration.ofDays(30);
  private static final Duration REMINDER = Duration.ofDays(7);
  private static final Duration URGENT_REMINDER = Duration.ofDays(1);
  private static final Duration CHECK_INTERVAL = Duration.ofHours(1);

  /** A link may bring the time, which takes a moment to reach the gate. */
  private static final Duration CLOCK_DELAY = Duration.ofSeconds(2);

  private static final String AUTHORITY = "authority";

  private record Ending(String subject, Instant end) {}

  private final Context context;
  private final Gate gate;
  private final Topology topology;
  private final Map<Ending, Instant> remindAt = new HashMap<>();

  /** This broker's certificate, as it was when each link was made. */
  private final Map<Link, Identity> shown = new LinkedHashMap<>();

  Expiries(Context context, Topology topology) {
    this.context = context;
    this.gate = context.gate();
    this.topology = topology;
    if (gate.isGuarded()) {
      checkAll();
    }
  }

  void onLinkUp(Link link) {
    context.loop().schedule(CLOCK_DELAY, this::checkOwn);
    if (link.connection().transport().identity().isPresent()) {
      gate.self().ifPresent(own -> shown.put(link, own));
    }
    checkNeighbour(link);
  }

  void onLinkDown(Link link) {
    shown.remove(link);
  }

  private void checkAll() {
    checkOwn();
    new LinkedHashMap<>(shown).forEach(this::relinkIfRenewed);
    topology.links().forEach(this::checkNeighbour);
    context.loop().schedule(CHECK_INTERVAL, this::checkAll);
  }

  private void checkOwn() {
    gate.self().ifPresent(this::checkBroker);
    check(
        new Ending(AUTHORITY, gate.authorityEnds()),
        "The authority's certificate",
        "every certificate ends with it");
  }

  /** A neighbour sees a renewal only on a new link, and until then warns of the old certificate. */
  private void relinkIfRenewed(Link link, Identity old) {
    if (isNear(old.notAfter()) && gate.self().orElseThrow().notAfter().isAfter(old.notAfter())) {
      link.connection().close("this broker's certificate has been renewed");
    }
  }

  private boolean isNear(Instant end) {
    return !end.isAfter(gate.now().plus(NOTICE));
  }

  private void checkNeighbour(Link link) {
    link.connection().transport().identity().ifPresent(this::checkBroker);
  }

  private void checkBroker(Identity broker) {
    check(
        new Ending(broker.name(), broker.notAfter()),
        "The certificate of '" + broker.name() + "'",
        "'sluice trust broker " + broker.name() + " --replace' makes a new one");
  }

  private void check(Ending ending, String what, String advice) {
    Instant now = gate.now();
    if (!isNear(ending.end) || now.isBefore(remindAt.getOrDefault(ending, now))) {
      return;
    }
    Duration left = Duration.between(now, ending.end);
    remindAt.put(ending, now.plus(left.compareTo(URGENT) > 0 ? REMINDER : URGENT_REMINDER));
    String message =
        "%s %s at %s; %s".formatted(what, left.isNegative() ? "ended" : "ends", ending.end, advice);
    context.report(
        new Event(Event.Kind.CERTIFICATE_WARNING, ending.subject, message)
            .with("ends", ending.end)
            .with("days_left", left.toDays()));
  }
}

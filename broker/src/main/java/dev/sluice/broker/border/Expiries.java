package dev.sluice.broker.border;

import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.ArrivalClock;
import dev.sluice.broker.routing.Topology;
import dev.sluice.readings.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Warns before the authority, this broker's certificate or a neighbour's ends. Neighbours are
 * watched because a remote site's own warning may reach nobody. It goes by the arrival clock, so a
 * gateway that boots in 1970 warns all the same.
 */
final class Expiries {
  /** Time enough to visit every site. */
  private static final Duration NOTICE = Duration.ofDays(180);

  private static final Duration URGENT = Duration.ofDays(30);
  private static final Duration REMINDER = Duration.ofDays(7);
  private static final Duration URGENT_REMINDER = Duration.ofDays(1);
  private static final Duration CHECK_INTERVAL = Duration.ofHours(1);
  private static final String AUTHORITY = "authority";

  private record Ending(String subject, Instant end) {}

  private final Context context;
  private final Gate gate;
  private final Topology topology;
  private final ArrivalClock clock;
  private final Map<Ending, Instant> remindAt = new HashMap<>();

  Expiries(Context context, Topology topology, ArrivalClock clock) {
    this.context = context;
    this.gate = context.gate();
    this.topology = topology;
    this.clock = clock;
    if (gate.isGuarded()) {
      checkAll();
    }
  }

  /** A link may have brought the time too. */
  void onLinkUp(Link link) {
    context.loop().execute(this::checkOwn);
    checkNeighbour(link);
  }

  private void checkAll() {
    checkOwn();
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
    Instant now = Values.instant(clock.nowNanos());
    if (ending.end.isAfter(now.plus(NOTICE)) || now.isBefore(remindAt.getOrDefault(ending, now))) {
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

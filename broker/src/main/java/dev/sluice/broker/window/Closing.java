package dev.sluice.broker.window;

import dev.sluice.broker.routing.Absences;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.window.exchange.Alarm;
import dev.sluice.broker.window.exchange.Clocks;
import dev.sluice.broker.window.partial.Ranges;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Decides whom an operator waits for, and which windows close. Clocks decide nothing else. */
final class Closing {
  /** How long a window waits for an origin that is in reach, but lags or is catching up. */
  private static final long PATIENCE_MILLIS = 5000;

  private final Workbench bench;
  private final Alarm alarm;
  private final Map<Long, Long> awaitedSinceMillis = new HashMap<>();
  private boolean begun;

  // The windows before this had closed by this broker's clock, when it began to wait for others'.
  private long overdueBefore = Ranges.FIRST;
  private long overdueSinceMillis;

  Closing(Workbench bench) {
    this.bench = bench;
    this.alarm = new Alarm(bench.context(), bench.host()::review);
  }

  /** A round has been run, so from now on nobody is waited for for long. */
  void onRound() {
    begun = true;
  }

  /** Returns whether an origin has been out of reach for too long to wait for. */
  boolean isMissing(Inflow inflow) {
    Origin origin = bench.topology().origin(inflow.id);
    return origin == null ? hasRunOut(inflow) : bench.host().isMissing(origin.site());
  }

  /** Returns whether rounds should wait for an origin to catch up. */
  boolean awaits(Inflow inflow) {
    if (inflow.isPresent()) {
      awaitedSinceMillis.remove(inflow.id);
      return false;
    } else if (isMissing(inflow)) {
      awaitedSinceMillis.put(inflow.id, nowMillis() - patienceMillis(inflow));
      return false;
    }
    // A replay is waited for to the end, or each of its rows would be sent twice.
    boolean replaying = !begun && inflow.account.owed.isEmpty();
    return replaying || !hasRunOut(inflow);
  }

  private boolean hasRunOut(Inflow inflow) {
    return hasPassed(
        awaitedSinceMillis.computeIfAbsent(inflow.id, id -> nowMillis()), patienceMillis(inflow));
  }

  private long patienceMillis(Inflow inflow) {
    Origin origin = bench.topology().origin(inflow.id);
    return origin != null && origin.site().isPartition()
        ? Absences.FAILOVER_GRACE.toMillis()
        : PATIENCE_MILLIS;
  }

  private boolean hasPassed(long sinceMillis, long patienceMillis) {
    long leftMillis = sinceMillis + patienceMillis - nowMillis();
    if (leftMillis > 0) {
      alarm.within(leftMillis);
    }
    return leftMillis <= 0;
  }

  /** Returns those of some windows, which have rows and have not been sent, that close now. */
  Ranges closing(Ranges open, Collection<Inflow> inflows) {
    long wallMillis = Clocks.wallMillis(bench.context());
    long byOwnClock = bench.windows().firstOpenAt(wallMillis);
    long byOrigins =
        inflows.stream()
            .filter(Inflow::isPresent)
            .mapToLong(Inflow::firstOpen)
            .min()
            .orElse(byOwnClock);
    long next = open.ceiling(byOrigins);
    if (next >= byOwnClock) {
      overdueBefore = Ranges.FIRST;
      if (next != Ranges.NONE) {
        alarm.within(bench.windows().closesAtMillis(next) - wallMillis);
      }
      return open.before(byOrigins);
    } else if (next >= overdueBefore) {
      overdueBefore = byOwnClock;
      overdueSinceMillis = nowMillis();
    }
    long patienceMillis =
        inflows.stream()
            .filter(inflow -> inflow.isPresent() && inflow.firstOpen() < overdueBefore)
            .mapToLong(this::patienceMillis)
            .max()
            .orElse(PATIENCE_MILLIS);
    return open.before(hasPassed(overdueSinceMillis, patienceMillis) ? overdueBefore : byOrigins);
  }

  private long nowMillis() {
    return Clocks.steadyMillis(bench.context());
  }
}

package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells a broker that is missing from one that is out of reach for a moment, as in a restart. */
public final class Absences {
  /** How long a partition may take to move, after the process that held it has failed. */
  public static final Duration FAILOVER_GRACE = Duration.ofSeconds(20);

  private static final Duration GRACE = Duration.ofSeconds(3);

  private final Context context;
  private final Topology topology;
  private final Map<Long, Long> goneSinceNanos = new HashMap<>();
  private final List<Runnable> listeners = new ArrayList<>();
  private final Chore endGrace;

  /** Starts the grace of every broker that is remembered. */
  public Absences(Context context, Topology topology) {
    this.context = context;
    this.topology = topology;
    this.endGrace = new Chore(context.loop(), this::update);
    Chore update = new Chore(context.loop(), this::update);
    topology.onRoutesChanged(update::soon);
    update.soon();
  }

  /** Adds a listener for when any broker may have come into reach, left it, or gone missing. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Returns whether a broker has been out of reach for longer than a restart takes. */
  public boolean isMissing(Site site) {
    Long since = goneSinceNanos.get(site.id());
    return since != null
        && context.since(since).compareTo(graceOf(site)) >= 0
        && !topology.isReachable(site);
  }

  private static Duration graceOf(Site site) {
    return site.isPartition() ? FAILOVER_GRACE : GRACE;
  }

  private void update() {
    Duration soonest = null;
    for (Site site : topology.allSites()) {
      if (topology.isReachable(site)) {
        goneSinceNanos.remove(site.id());
      } else {
        long since = goneSinceNanos.computeIfAbsent(site.id(), id -> context.loop().nanos());
        Duration left = graceOf(site).minus(context.since(since));
        if (left.compareTo(Duration.ZERO) > 0 && (soonest == null || left.compareTo(soonest) < 0)) {
          soonest = left;
        }
      }
    }
    if (soonest != null) {
      // The chore is not brought forward, and a shorter grace may begin meanwhile.
      endGrace.after(soonest.compareTo(GRACE) < 0 ? soonest : GRACE);
    }
    listeners.forEach(Runnable::run);
  }
}

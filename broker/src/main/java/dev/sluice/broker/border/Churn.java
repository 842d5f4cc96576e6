package dev.sluice.broker.border;

import dev.sluice.broker.access.Ration;
import dev.sluice.broker.edge.Loop;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Rations the news that each edge can cause. A link that comes up, or a new advert, has every
 * broker work out its routes and ask its questions again, so it is dear beside what it costs to
 * send. There is a token bucket for each name that the authority has signed.
 */
final class Churn {
  private static final int BURST = 120;
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Loop loop;
  private final Map<String, Ration> rations = new HashMap<>();

  Churn(Loop loop) {
    this.loop = loop;
  }

  void spend(String edge) throws Overstep {
    long now = loop.nanos();
    Ration ration = rations.computeIfAbsent(edge, unknown -> new Ration(BURST, INTERVAL, now));
    Overstep.unless(ration.take(now), "keeps linking or sending news more than once a second");
  }
}

package dev.sluice.broker.border;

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
  private static final long NANOS_PER_TOKEN = Duration.ofSeconds(1).toNanos();

  private final Loop loop;
  private final Map<String, Long> fullAtNanos = new HashMap<>();

  Churn(Loop loop) {
    this.loop = loop;
  }

  void spend(String edge) throws Overstep {
    long now = loop.nanos();
    long debtNanos = Math.max(0, fullAtNanos.getOrDefault(edge, now) - now) + NANOS_PER_TOKEN;
    Overstep.unless(
        debtNanos <= BURST * NANOS_PER_TOKEN,
        "keeps linking or sending news more than once a second");
    fullAtNanos.put(edge, now + debtNanos);
  }
}

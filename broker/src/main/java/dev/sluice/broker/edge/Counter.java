package dev.sluice.broker.edge;

/** The totals that {@code status} shows, most of them for a ceiling in {@link Limits}. */
public enum Counter {
  READINGS_STORED,
  READINGS_DELIVERED,
  GAPS_OPENED,
  LOG_READS,
  CACHE_EVICTIONS,
  READERS_LEFT_BEHIND,
  STALLED_FLOWS_CLOSED,
  CREDIT_WAITS,
  PUBLISHER_PAUSES,
  COVERS_SAMPLED,
  EVENTS_SKIPPED,
  REFUSED_QUERIES,
  REFUSED_STREAMS,
  REFUSED_CONNECTIONS,
  REFUSED_FLOWS
}

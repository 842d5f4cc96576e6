package dev.sluice.broker.log;

/** What the log keeps about an origin besides its readings. */
record Origin(long id, String stream, Lineage lineage, Tip tip) {
  /** Where an origin ends, with the latest arrival and the greatest {@code @time} up to there. */
  record Tip(long head, long storedBytes, long arrivalNanos, long maxTimeNanos) {
    static final Tip EMPTY = new Tip(0, 0, Long.MIN_VALUE, Long.MIN_VALUE);
  }

  Origin at(Tip next) {
    return new Origin(id, stream, lineage, next);
  }

  Origin inNewEpoch(long epochId) {
    return new Origin(id, stream, lineage.begin(epochId, tip.head()), tip);
  }

  Log.OriginState state() {
    return new Log.OriginState(id, stream, lineage, tip.head(), tip.storedBytes());
  }
}

package dev.sluice.broker.log;

/** What the log keeps about an origin besides its readings. */
record Origin(long id, String stream, Lineage lineage, Tip tip, Floor floor) {
  static final Origin NONE = new Origin(0, "", Lineage.NONE, Tip.EMPTY, Floor.NONE);

  /** A position, with the bytes, the latest arrival and the greatest {@code @time} up to there. */
  record Tip(long head, long storedBytes, long arrivalNanos, long maxTimeNanos) {
    static final Tip EMPTY = new Tip(0, 0, Long.MIN_VALUE, Long.MIN_VALUE);
  }

  /**
   * Where the readings start. Those before {@code dropped} count as never published; the rest, up
   * to the end, are gone for the cause.
   */
  record Floor(long dropped, Tip end, Log.Cause cause) {
    static final Floor NONE = new Floor(0, Tip.EMPTY, Log.Cause.DROP);

    /** Returns how a range that starts under the floor reads. */
    Log.Range read(long from, long to) {
      return from < dropped
          ? Log.Range.without(from, Math.min(to, dropped), null)
          : Log.Range.without(from, Math.min(to, end.head()), cause.reason());
    }
  }

  long keptBytes() {
    return tip.storedBytes() - floor.end().storedBytes();
  }

  Origin at(Tip next) {
    return new Origin(id, stream, lineage, next, floor);
  }

  Origin above(Floor next) {
    return new Origin(id, stream, lineage, tip, next);
  }

  Origin inNewEpoch(long epochId) {
    return new Origin(id, stream, lineage.begin(epochId, tip.head()), tip, floor);
  }

  Log.OriginState state() {
    return new Log.OriginState(id, stream, lineage, tip.head(), tip.storedBytes());
  }
}

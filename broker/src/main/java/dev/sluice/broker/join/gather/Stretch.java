package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.vector.Range;
import dev.sluice.proto.wire.JoinAnswer;

/**
 * What is known of the readings in a range of an origin that pass a side's filter. The counts are
 * estimates, but one is 0 only if it truly is, and no reading lies outside the buckets.
 *
 * @param lacking the readings that are not known to be here
 * @param keys distinct pairs of key and time bucket
 * @param crowd how many readings share a bucket with the average one
 */
record Stretch(
    Range range,
    long rows,
    long lacking,
    long keys,
    long crowd,
    long firstBucket,
    long lastBucket,
    double bytesPerRow) {
  static Stretch empty(Range range) {
    return new Stretch(range, 0, 0, 0, 0, 0, 0, 0);
  }

  static Stretch of(long from, JoinAnswer.Surveyed surveyed) {
    long rows = surveyed.getRows();
    return new Stretch(
        new Range(from, surveyed.getTo()),
        rows,
        surveyed.getShipped() ? 0 : rows,
        surveyed.getKeys(),
        surveyed.getCrowd(),
        surveyed.getFirstBucket(),
        surveyed.getFirstBucket() + surveyed.getMoreBuckets(),
        surveyed.getBytes() / (double) Math.max(1, rows));
  }

  /** Returns the share of it that lies in a range, which it overlaps. */
  Stretch within(Range bounds) {
    Range part = range.within(bounds);
    if (part.equals(range)) {
      return this;
    }
    double share = (part.to() - part.from()) / (double) (range.to() - range.from());
    long partRows = (long) Math.ceil(rows * share);
    return new Stretch(
        part,
        partRows,
        (long) Math.ceil(lacking * share),
        Math.min(keys, partRows),
        Math.min(crowd, partRows),
        firstBucket,
        lastBucket,
        bytesPerRow);
  }

  /** Returns this and the one next to it as one. */
  Stretch plus(Stretch other) {
    Range both = range.span(other.range);
    if (rows == 0 || other.rows == 0) {
      Stretch s = rows == 0 ? other : this;
      return new Stretch(
          both, s.rows, s.lacking, s.keys, s.crowd, s.firstBucket, s.lastBucket, s.bytesPerRow);
    }
    double shared = Math.min(lastBucket, other.lastBucket);
    shared += 1.0 - Math.max(firstBucket, other.firstBucket);
    boolean coincide = 2 * shared > Math.min(buckets(), other.buckets());
    return new Stretch(
        both,
        rows + other.rows,
        lacking + other.lacking,
        keys + other.keys,
        coincide ? crowd + other.crowd : Math.max(crowd, other.crowd),
        Math.min(firstBucket, other.firstBucket),
        Math.max(lastBucket, other.lastBucket),
        (rows * bytesPerRow + other.rows * other.bytesPerRow) / (rows + other.rows));
  }

  Stretch whole() {
    return new Stretch(range, rows, 0, keys, crowd, firstBucket, lastBucket, bytesPerRow);
  }

  /** Returns how many buckets it spans. */
  long buckets() {
    return lastBucket - firstBucket + 1;
  }

  /** Returns whether time allows any pair between the two, whose buckets may be so far apart. */
  boolean mayMeet(Stretch other, int reach) {
    return rows > 0
        && other.rows > 0
        && firstBucket - reach <= other.lastBucket
        && lastBucket + reach >= other.firstBucket;
  }
}

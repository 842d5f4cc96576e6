package dev.sluice.broker.join.pair;

import dev.sluice.broker.join.vector.Range;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One page of the pairs of readings whose hashes are equal and whose buckets are near.
 *
 * <p>The order is that of the driver's positions, then of the partner's buckets and positions. It
 * depends on nothing but the logs, so readings that came in vain, or came in another order, make no
 * difference to it. A page holds all the pairs of some driving readings, or else part of one's.
 */
final class Candidates {
  /** A page ends after this many driving readings, even if they have no partners. */
  private static final int MAX_DRIVERS = 1 << 14;

  private static final int MAX_PAIRS = 1 << 12;

  final LongArrayList drivers = new LongArrayList();
  final LongArrayList partners = new LongArrayList();

  private final Holdings driver;
  private final Holdings partner;
  private final Range partnerRange;
  private final int reach;
  private final long maxWeight;
  private final long[] low = new long[4];
  private final long[] high = new long[4];
  private Spot next = Spot.before(0);
  private @Nullable Spot unfinished;
  private long weight;
  private int driversSeen;

  Candidates(Holdings driver, Holdings partner, Range partnerRange, int reach, long maxWeight) {
    this.driver = driver;
    this.partner = partner;
    this.partnerRange = partnerRange;
    this.reach = reach;
    this.maxWeight = maxWeight;
  }

  /** Fills the page from a spot, with driving readings before {@code to}; returns where it ends. */
  Spot fill(Spot from, long to) throws IOException {
    next = Spot.before(to);
    driver.byPosition.scan(
        new long[] {from.driver(), Long.MIN_VALUE, 0, 0},
        new long[] {to - 1, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE},
        reading -> addPairs(reading, from));
    return next;
  }

  private boolean addPairs(long[] reading, Spot from) throws IOException {
    long position = reading[0];
    boolean resumes = position == from.driver() && from.isInside();
    int before = drivers.size();
    long lastBucket = reading[1] + reach;
    for (long bucket = resumes ? from.bucket() : reading[1] - reach;
        bucket <= lastBucket && unfinished == null;
        bucket++) {
      boolean inside = resumes && bucket == from.bucket();
      addPairs(reading, bucket, inside ? from.partner() : partnerRange.from());
    }
    if (unfinished != null) {
      // It begins the next page, unless it has this one to itself.
      next = before == 0 ? unfinished : Spot.before(position);
      drivers.size(before == 0 ? drivers.size() : before);
      partners.size(drivers.size());
      return false;
    } else if (resumes || ++driversSeen == MAX_DRIVERS) {
      next = Spot.before(position + 1);
      return false;
    }
    return true;
  }

  private void addPairs(long[] reading, long bucket, long firstPartner) throws IOException {
    low[0] = bucket;
    high[0] = bucket;
    low[1] = reading[2];
    high[1] = reading[2];
    low[2] = firstPartner;
    high[2] = partnerRange.to() - 1;
    high[3] = Long.MAX_VALUE;
    partner.byKey.scan(
        low,
        high,
        found -> {
          if (drivers.size() == MAX_PAIRS || weight >= maxWeight) {
            unfinished = new Spot(reading[0], bucket, found[2]);
            return false;
          }
          drivers.add(reading[3]);
          partners.add(found[3]);
          weight += driver.weight(reading[3]) + partner.weight(found[3]);
          return true;
        });
  }
}

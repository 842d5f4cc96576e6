package dev.sluice.broker.dedup.kept;

import dev.sluice.broker.dedup.filter.Span;
import dev.sluice.broker.dedup.filter.TimedFilter;
import dev.sluice.broker.log.Store;
import dev.sluice.predicate.key.RowKeys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds no keys, and takes a new reading for a repeat at most at a stated rate.
 *
 * <p>Readings go into the newest of a few filters, which gives way to another once it has had both
 * a span and {@value #TURN_READINGS} readings. The oldest is then dropped whole, so a repeat that
 * comes several spans late may be kept.
 *
 * <p>If memory runs out while a span is still live, the hashes of further readings go to disk.
 */
final class ApproximateKeys implements KeptKeys {
  private static final int MAX_FILTERS = 4;

  /** The newest filter may be all but empty, so it takes two to hold a whole span. */
  private static final int MIN_FILTERS = 2;

  private static final int TURN_READINGS = 1 << 17;
  private static final int SAMPLE_SIZE = 256;
  private static final int SAMPLE_STRIDE = TURN_READINGS / SAMPLE_SIZE;

  private final Span span;
  private final double filterErrorRate;
  private final Memory memory;
  private final Store store;
  private final List<TimedFilter> newestFirst = new ArrayList<>();
  private final Times arriving = new Times(SAMPLE_SIZE);
  private long added;

  /** When the newest filter will have had a span. Not known before the first sample is. */
  private long turnNanos = Long.MAX_VALUE;

  private @Nullable ExactKeys overflow;

  ApproximateKeys(Span span, double errorRate, Memory memory, Store store) {
    this.span = span;
    this.filterErrorRate = errorRate / MAX_FILTERS;
    this.memory = memory;
    this.store = store;
    newestFirst.add(new TimedFilter(span, filterErrorRate, memory.allowance));
  }

  @Override
  public long offer(RowKeys keys, int index, long timeNanos, long tag) throws IOException {
    long hash = keys.hash(index);
    for (int i = 0; i < newestFirst.size(); i++) {
      if (newestFirst.get(i).mightContain(hash, timeNanos)) {
        return REPEATS_SOME;
      }
    }
    if (overflow == null) {
      if (add(hash, timeNanos)) {
        return KEPT;
      }
      overflow = new ExactKeys(span, memory, store);
    }
    byte[] standIn = ByteBuffer.allocate(Long.BYTES).putLong(hash).array();
    return overflow.offer(standIn, hash, timeNanos, tag);
  }

  private boolean add(long hash, long timeNanos) {
    while (!newestFirst.get(0).add(hash, timeNanos)) {
      if (newestFirst.size() <= MIN_FILTERS) {
        return false;
      }
      dropOldest();
    }
    if (++added % SAMPLE_STRIDE == 0 && arriving.add(timeNanos)) {
      turnIfDue(arriving.takeNow());
    }
    return true;
  }

  private void turnIfDue(long nowNanos) {
    if (nowNanos > turnNanos) {
      if (newestFirst.size() == MAX_FILTERS) {
        dropOldest();
      }
      newestFirst.add(0, new TimedFilter(span, filterErrorRate, memory.allowance));
      turnNanos = span.after(nowNanos);
    } else if (added == TURN_READINGS) {
      turnNanos = span.after(nowNanos);
    }
  }

  private void dropOldest() {
    newestFirst.remove(newestFirst.size() - 1).close();
  }

  @Override
  public void expect(RowKeys keys, long[] timesNanos) {
    for (TimedFilter filter : newestFirst) {
      for (int index = 0; index < keys.size(); index++) {
        filter.prefetch(keys.hash(index), timesNanos[index]);
      }
    }
  }

  @Override
  public boolean forget(LongPredicate tagHasExpired) throws IOException {
    return overflow != null && overflow.forget(tagHasExpired);
  }

  @Override
  public long filterBytes() {
    return newestFirst.stream().mapToLong(TimedFilter::bytes).sum()
        + (overflow == null ? 0 : overflow.filterBytes());
  }

  @Override
  public long diskChecks() {
    return overflow == null ? 0 : overflow.diskChecks();
  }

  @Override
  public void close() {
    newestFirst.forEach(TimedFilter::close);
    if (overflow != null) {
      overflow.close();
    }
  }
}

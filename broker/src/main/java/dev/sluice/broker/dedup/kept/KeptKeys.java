package dev.sluice.broker.dedup.kept;

import dev.sluice.predicate.key.RowKeys;
import java.io.IOException;
import java.util.function.LongPredicate;

/**
 * The keys and times of the readings kept so far. It may wait for a disk, on one thread at a time.
 */
public interface KeptKeys extends AutoCloseable {
  /** The verdict on a reading that repeats none, and is remembered from now on. */
  long KEPT = -1;

  /** The verdict on a reading that repeats one whose tag is not known. */
  long REPEATS_SOME = Long.MAX_VALUE;

  /**
   * Judges a reading.
   *
   * @param index which of the keys is the reading's
   * @param tag what to call the reading; not negative
   * @return {@link #KEPT}, {@link #REPEATS_SOME}, or the tag of a kept reading that it repeats
   */
  long offer(RowKeys keys, int index, long timeNanos, long tag) throws IOException;

  /** Says which readings are about to be offered. It changes nothing but the speed. */
  default void expect(RowKeys keys, long[] timesNanos) {}

  /**
   * Frees the disk of readings that have expired and whose span has passed. That is dear, so it
   * does nothing, and returns false, until it holds twice as many as the last time left.
   */
  boolean forget(LongPredicate tagHasExpired) throws IOException;

  /** Returns the heap that its filters take. */
  long filterBytes();

  /** Returns how many verdicts have needed the disk. */
  long diskChecks();

  /** Gives back its memory. Its store is its maker's to clear. */
  @Override
  void close();
}

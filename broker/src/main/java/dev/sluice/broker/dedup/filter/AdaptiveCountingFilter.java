package dev.sluice.broker.dedup.filter;

import java.util.ArrayList;
import java.util.List;

/**
 * The adaptive, scalable counting Bloom filter of Senthamilarasu and Hemalatha ("Dynamically
 * Adaptive Count Bloom Filter for Handling Duplicates in Data Stream"): a multiset of hashes that
 * need not know its size in advance, and never forgets one that it holds.
 *
 * <p>It is a chain of sliced counting filters. A key goes into the first link that is under half
 * full. When none is, a link is added with slices twice as long and an error {@value #TIGHTENING}
 * times the last, so the errors of any chain add up to less than the stated rate. Counters widen
 * rather than overflow. A lookup reads about two counters a link; a change writes one a slice.
 *
 * <p>It departs from the paper in three ways. A lookup tries every link, where the paper's
 * pseudocode stops after the first. Slices are indexed from one fast 64-bit hash, not from three
 * cryptographic ones. And a removal names the link that took the key, because another link may
 * claim the key in error, and counting down there would forget other keys.
 *
 * <p>If its allowance refuses a link, the last one is overfilled: the error rises past the stated
 * rate, and still nothing is forgotten. An instance belongs to one thread at a time.
 */
public final class AdaptiveCountingFilter implements AutoCloseable {
  private static final double TIGHTENING = 0.8;
  private static final int MAX_LINK_COUNTERS = 1 << 30;

  /** What a link draws from the allowance is half a byte a counter; most take a little less. */
  private static final int COUNTERS_PER_BYTE = 2;

  /** A link of so few counters stays in cache. */
  private static final int MAX_CACHED_COUNTERS = 1 << 20;

  /** Seven lookups in eight, of keys that a full link lacks, end within this many slices. */
  private static final int LIKELY_SLICES = 3;

  private final long firstSliceCounters;
  private final double errorRate;
  private final Allowance allowance;
  private final List<SlicedFilter> links = new ArrayList<>();

  @SuppressWarnings("UnusedVariable") // Written so that the compiler keeps the reads.
  private long prefetched;

  /**
   * Makes an empty filter.
   *
   * @param firstKeys how many keys the first link takes, which the allowance is not asked for
   * @param errorRate the most often that it may claim a key that it lacks
   */
  public AdaptiveCountingFilter(int firstKeys, double errorRate, Allowance allowance) {
    this.firstSliceCounters = (long) Math.ceil(firstKeys / Math.log(2));
    this.errorRate = errorRate;
    this.allowance = allowance;
    if (firstKeys < 1 || !(errorRate > 0 && errorRate < 1) || !grow()) {
      throw new IllegalArgumentException(firstKeys + " keys at an error of " + errorRate);
    }
  }

  /** Adds a key once more, and returns the link that took it, for {@link #remove}. */
  public int add(long hash) {
    int link = 0;
    while (links.get(link).isFull() && (link + 1 < links.size() || grow())) {
      link++;
    }
    links.get(link).add(hash);
    return link;
  }

  /** Undoes one {@link #add}, which returned {@code link}. Empty links at the end are freed. */
  public void remove(long hash, int link) {
    links.get(link).remove(hash);
    while (links.size() > 1 && links.get(links.size() - 1).isEmpty()) {
      dropLast();
    }
  }

  /** Returns true for a key that it holds, and for others at most at its error rate. */
  public boolean mightContain(long hash) {
    for (int link = links.size() - 1; link >= 0; link--) {
      if (links.get(link).count(hash) > 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * Reads the counters that looking some keys up, and adding them, are likely to. That overlaps the
   * cache misses, which lookups, with their branches, would take one by one.
   */
  public void prefetch(long[] hashes) {
    for (int i = links.size() - 1; i >= 0 && links.get(i).size() > MAX_CACHED_COUNTERS; i--) {
      SlicedFilter link = links.get(i);
      prefetched += link.fetch(hashes, link.isFull() ? LIKELY_SLICES : Integer.MAX_VALUE);
    }
  }

  /** Returns how often a key is held: never too few, and too many at most at the error rate. */
  public long estimateCount(long hash) {
    long count = 0;
    for (int link = 0; link < links.size(); link++) {
      count += links.get(link).count(hash);
    }
    return count;
  }

  /** Returns the length of the chain. */
  public int links() {
    return links.size();
  }

  /** Returns the heap that its counters take. */
  public long bytes() {
    return links.stream().mapToLong(SlicedFilter::bytes).sum();
  }

  /** Gives its memory back to the allowance. It must not be used again. */
  @Override
  public void close() {
    while (links.size() > 1) {
      dropLast();
    }
  }

  private boolean grow() {
    int link = links.size();
    double error = errorRate * (1 - TIGHTENING) * Math.pow(TIGHTENING, link);
    int slices = (int) Math.ceil(-Math.log(error) / Math.log(2));
    long sliceCounters = firstSliceCounters << link;
    long size = slices * sliceCounters;
    if (size > MAX_LINK_COUNTERS || (link > 0 && !allowance.take(size / COUNTERS_PER_BYTE))) {
      return false;
    }
    links.add(new SlicedFilter(slices, (int) sliceCounters, (long) link << Integer.SIZE));
    return true;
  }

  private void dropLast() {
    allowance.giveBack(links.remove(links.size() - 1).size() / COUNTERS_PER_BYTE);
  }
}

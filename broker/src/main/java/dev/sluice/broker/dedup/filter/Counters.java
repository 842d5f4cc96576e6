package dev.sluice.broker.dedup.filter;

import java.util.Arrays;

/**
 * Counters that widen rather than overflow. They lie in pages, each as wide as its greatest counter
 * has needed, so one key that repeats a million times costs a page and not the filter. An untouched
 * page takes no memory, and those of a half-full filter take three bits a counter.
 */
final class Counters {
  private static final int PAGE_COUNTERS = 512;
  private static final int WORDS_PER_BIT = PAGE_COUNTERS / Long.SIZE;
  private static final long[] UNTOUCHED = {};

  private final long[][] pages;

  Counters(int size) {
    pages = new long[(size + PAGE_COUNTERS - 1) / PAGE_COUNTERS][];
    clear();
  }

  long get(int index) {
    long[] page = pages[index / PAGE_COUNTERS];
    int width = page.length / WORDS_PER_BIT;
    return width == 0 ? 0 : Bits.get(page, index % PAGE_COUNTERS * width, width);
  }

  /**
   * Reads some counters into cache. A page's length says where a counter is in it, so all the
   * lengths come first, in a loop short enough for many misses to be under way.
   */
  long fetch(int[] indexes) {
    long sum = 0;
    for (int index : indexes) {
      sum += pages[index / PAGE_COUNTERS].length;
    }
    for (int index : indexes) {
      long[] page = pages[index / PAGE_COUNTERS];
      sum += page.length == 0 ? 0 : page[index % PAGE_COUNTERS * page.length / PAGE_COUNTERS];
    }
    return sum;
  }

  /** Adds to a counter, which must not fall below zero, and returns its new value. */
  long add(int index, int amount) {
    long value = get(index) + amount;
    long[] page = pages[index / PAGE_COUNTERS];
    int width = page.length / WORDS_PER_BIT;
    if (value > Bits.mask(width)) {
      page = widened(page, width++);
      pages[index / PAGE_COUNTERS] = page;
    }
    Bits.set(page, index % PAGE_COUNTERS * width, width, value);
    return value;
  }

  private static long[] widened(long[] page, int width) {
    long[] wider = new long[page.length + WORDS_PER_BIT];
    for (int i = 0; width > 0 && i < PAGE_COUNTERS; i++) {
      Bits.set(wider, i * (width + 1), width + 1, Bits.get(page, i * width, width));
    }
    return wider;
  }

  void clear() {
    Arrays.fill(pages, UNTOUCHED);
  }

  long bytes() {
    long bytes = 0;
    for (long[] page : pages) {
      bytes +=
          page.length == 0
              ? Integer.BYTES
              : Bits.ARRAY_OVERHEAD_BYTES + (long) page.length * Long.BYTES;
    }
    return bytes;
  }
}

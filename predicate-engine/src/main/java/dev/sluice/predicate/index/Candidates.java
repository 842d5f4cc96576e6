package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The entries that pass the sieves of some probes' cells, as a list of words that have a bit for
 * each, in the probes' order.
 *
 * <p>A cell's frame says which buckets to read, and those say which entries. In a large index each
 * is a cache miss, so each is fetched for all probes before it is used for any, in a loop that is
 * short enough for the processor to have many misses under way.
 */
final class Candidates {
  /** So few cells stay in cache, and fetching from them ahead of need is only more work. */
  private static final int MAX_CACHED_CELLS = 512;

  // For each probe at a cell: its reading in that cell's lanes, and where its buckets start.
  private long[] readings = {};
  private int[] buckets = {};

  // For each word: its bits, of which some are set; its probe; and the entry of its lowest bit.
  private long[] bits = {};
  private int[] owners = {};
  private int[] firstEntries = {};
  private int count;

  // Takes what is read only to fetch it, so that the compiler keeps the reads.
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Replaces the list with the candidates of probes that have descended. */
  void find(Probes probes, Forest forest, Groups groups, double[] points) {
    if (readings.length < probes.count()) {
      readings = new long[2 * probes.count()];
      buckets = new int[readings.length * Lanes.MAX_DIMENSIONS];
    }
    boolean cold = forest.cellCount() > MAX_CACHED_CELLS;
    if (cold) {
      fetchFrames(probes, forest);
    }
    aim(probes, forest, groups, points);
    if (cold) {
      fetchBuckets(probes, forest);
    }
    sift(probes, forest);
    if (cold) {
      fetchEntries(probes, forest);
    }
  }

  int count() {
    return count;
  }

  long bits(int word) {
    return bits[word];
  }

  int probe(int word) {
    return owners[word];
  }

  int firstEntry(int word) {
    return firstEntries[word];
  }

  /** Returns a probe's reading, in the lanes of its cell. */
  long reading(int probe) {
    return readings[probe];
  }

  private void fetchFrames(Probes probes, Forest forest) {
    long sum = 0;
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        sum += Cell.fetchFrame(forest.cell(probes.tree(probe)));
      }
    }
    fetched = sum;
  }

  private void aim(Probes probes, Forest forest, Groups groups, double[] points) {
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        Group group = groups.get(probes.group(probe));
        int base = probes.base(probe);
        readings[probe] =
            Cell.aim(cell, group.lanes(), group.axes(), points, base, buckets, bucketsOf(probe));
      }
    }
  }

  private void fetchBuckets(Probes probes, Forest forest) {
    long sum = 0;
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        sum += Cell.fetchBuckets(forest.cell(probes.tree(probe)), buckets, bucketsOf(probe));
      }
    }
    fetched = sum;
  }

  private void sift(Probes probes, Forest forest) {
    int kept = 0;
    for (int probe = probes.first(); probe != Probes.END; probe = probes.next(probe)) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        int words = Cell.words(cell);
        reserve(kept + words);
        int word = 0;
        do {
          long passed = Cell.sift(cell, buckets, bucketsOf(probe), word);
          bits[kept] = passed;
          owners[kept] = probe;
          firstEntries[kept] = word * Long.SIZE;
          // No branch: which words are empty cannot be guessed.
          kept += (int) ((passed | -passed) >>> 63);
        } while (++word != words);
      }
    }
    count = kept;
  }

  private void fetchEntries(Probes probes, Forest forest) {
    long sum = 0;
    for (int word = 0; word < count; word++) {
      long[] cell = forest.cell(probes.tree(owners[word]));
      long left = bits[word];
      do {
        sum += Cell.tile(cell, firstEntries[word] + Long.numberOfTrailingZeros(left));
        left &= left - 1;
      } while (left != 0);
    }
    fetched = sum;
  }

  private static int bucketsOf(int probe) {
    return probe * Lanes.MAX_DIMENSIONS;
  }

  private void reserve(int words) {
    if (words > bits.length) {
      bits = Arrays.copyOf(bits, 2 * words);
      owners = Arrays.copyOf(owners, 2 * words);
      firstEntries = Arrays.copyOf(firstEntries, 2 * words);
    }
  }
}

package dev.sluice.predicate.index;

import java.util.Arrays;

/**
 * The entries that may hold the readings of some probes, as a list of words that have a bit for
 * each, in the probes' order.
 *
 * <p>A cell's grid says which bin to read, the bin where its bounds are, and those which tiles. In
 * a large index each is a cache miss, so each is fetched for all probes before it is used for any,
 * in a loop that is short enough for the processor to have many misses under way.
 */
final class Candidates {
  /** So few subscriptions stay in cache, and fetching their entries ahead is only more work. */
  private static final int MAX_CACHED_SUBSCRIPTIONS = 4096;

  /**
   * So few probes leave the memory idle, and fetch all their bins' tiles rather than wait twice.
   */
  private static final int FEW_PROBES = 8;

  private static final int LINE_WORDS = 8;

  // For each probe at a cell: its reading in the lanes of its bin, that bin, and the bin's run.
  private long[] readings = {};
  private int[] bins = {};
  private long[] runs = {};

  // For each word: its bits, of which some are set; its probe; and the entry of its lowest bit.
  private long[] bits = {};
  private int[] owners = {};
  private int[] firstEntries = {};
  private int count;

  // Takes what is read only to fetch it, so that the compiler keeps the reads.
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Replaces the list with the candidates of probes that have descended. */
  void find(Probes probes, SubscriptionIndex index, double[] points) {
    if (readings.length < probes.count()) {
      readings = new long[2 * probes.count()];
      bins = new int[readings.length];
      runs = new long[readings.length];
    }
    Forest forest = index.forest();
    boolean cold = index.size() > MAX_CACHED_SUBSCRIPTIONS;
    if (cold) {
      fetchGrids(probes, forest);
    }
    aim(probes, forest, index.groups(), points);
    lookUp(probes, forest);
    boolean few = probes.count() <= FEW_PROBES;
    if (cold) {
      fetchRuns(probes, forest, few);
    }
    sift(probes, forest, index.groups());
    if (cold && !few) {
      fetchTiles(probes, forest);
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

  /** Returns a probe's reading, in the lanes of its bin. */
  long reading(int probe) {
    return readings[probe];
  }

  private void fetchGrids(Probes probes, Forest forest) {
    long sum = 0;
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        sum += Grid.fetch(forest.cell(probes.tree(probe)));
      }
    }
    fetched = sum;
  }

  private void aim(Probes probes, Forest forest, Groups groups, double[] points) {
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        Group group = groups.get(probes.group(probe));
        readings[probe] =
            Grid.aim(cell, group.lanes(), group.axes(), points, probes.base(probe), bins, probe);
      }
    }
  }

  private void lookUp(Probes probes, Forest forest) {
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        runs[probe] = forest.cell(probes.tree(probe))[bins[probe]];
      }
    }
  }

  private void fetchRuns(Probes probes, Forest forest, boolean withTiles) {
    long sum = 0;
    for (int probe = 0; probe < probes.count(); probe++) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        int last = Bins.end(runs[probe]) - 1;
        int entry = Bins.start(runs[probe]) - LINE_WORDS;
        do {
          entry = Math.min(entry + LINE_WORDS, last);
          sum += Cell.bounds(cell, entry) + (withTiles ? Cell.tile(cell, entry) : 0);
        } while (entry != last);
      }
    }
    fetched = sum;
  }

  private void sift(Probes probes, Forest forest, Groups groups) {
    count = 0;
    for (int probe = probes.first(); probe != Probes.END; probe = probes.next(probe)) {
      if (probes.tree(probe) != Forest.EMPTY) {
        long[] cell = forest.cell(probes.tree(probe));
        Lanes lanes = groups.get(probes.group(probe)).lanes();
        int from = Bins.start(runs[probe]);
        if (Cell.hasSieve(cell)) {
          add(Sieve.sift(cell, lanes, readings[probe]), probe, from);
        } else {
          int end = Bins.end(runs[probe]);
          do {
            int to = Math.min(from + Long.SIZE, end);
            add(scan(cell, from, to, lanes, readings[probe]), probe, from);
            from = to;
          } while (from != end);
        }
      }
    }
  }

  /** Returns a bit for each of at most 64 entries, set if its bounds may hold a reading. */
  private static long scan(long[] cell, int from, int to, Lanes lanes, long reading) {
    long passed = 0;
    for (int entry = to - 1; entry >= from; entry--) {
      passed = 2 * passed + lanes.mayHold(Cell.bounds(cell, entry), reading);
    }
    return passed;
  }

  private void add(long passed, int probe, int firstEntry) {
    if (count == bits.length) {
      bits = Arrays.copyOf(bits, 2 * count + 1);
      owners = Arrays.copyOf(owners, bits.length);
      firstEntries = Arrays.copyOf(firstEntries, bits.length);
    }
    bits[count] = passed;
    owners[count] = probe;
    firstEntries[count] = firstEntry;
    // No branch: which words are empty cannot be guessed.
    count += (int) ((passed | -passed) >>> 63);
  }

  private void fetchTiles(Probes probes, Forest forest) {
    long sum = 0;
    for (int word = 0; word < count; word++) {
      long[] cell = forest.cell(probes.tree(owners[word]));
      for (long left = bits[word]; left != 0; left &= left - 1) {
        sum += Cell.tile(cell, firstEntries[word] + Long.numberOfTrailingZeros(left));
      }
    }
    fetched = sum;
  }
}

package dev.sluice.predicate.index;

/**
 * The rest of a {@link Cell}: for each bin of its grid, a run of entries in no order.
 *
 * <pre>
 * start and end, for each bin | bounds ... room, for each bin | tiles ... room, for each bin
 * </pre>
 *
 * <p>An entry is named by where its bounds are. Its tile lies apart, since a scan needs few of
 * them.
 *
 * <p>The bins share their room. A full one takes an entry's worth from the nearest that has any,
 * and each run between the two shifts by moving one entry from one of its ends to the other.
 *
 * @param first where the bins' starts and ends are in the cell
 * @param capacity how many entries they can hold between them
 */
@SuppressWarnings("ArrayRecordComponent") // A view, never compared.
record Bins(long[] cell, int first, int count, int capacity) {
  /** Returns where the first entry of a run is, given the word that says where the run is. */
  static int start(long run) {
    return (int) run;
  }

  /** Returns where a run's entries end. */
  static int end(long run) {
    return (int) (run >>> Integer.SIZE);
  }

  long run(int bin) {
    return cell[first + bin];
  }

  int size(int bin) {
    return end(run(bin)) - start(run(bin));
  }

  /** Lays out empty bins that will take so many entries each, and shares out the room left. */
  void layOut(int[] sizes, int room) {
    int before = 0;
    for (int bin = 0; bin < count; bin++) {
      int start = first + count + before + room * bin / count;
      setRun(bin, start, start);
      before += sizes[bin];
    }
  }

  /** Adds an entry to a bin. Some bin must have room. */
  void add(int bin, long bounds, long tile) {
    for (int away = 1; !hasRoom(bin); away++) {
      if (bin + away < count && hasRoom(bin + away)) {
        shiftUp(bin + 1, bin + away);
      } else if (bin - away >= 0 && hasRoom(bin - away)) {
        shiftDown(bin - away + 1, bin);
      } else if (away >= count) {
        throw new IllegalStateException("no bin has room");
      }
    }
    int end = end(run(bin));
    cell[end] = bounds;
    cell[end + capacity] = tile;
    setRun(bin, start(run(bin)), end + 1);
  }

  /** Removes a tile from a bin that holds it. */
  void remove(int bin, long tile) {
    int start = start(run(bin));
    int last = end(run(bin)) - 1;
    for (int entry = last; entry >= start; entry--) {
      if (cell[entry + capacity] == tile) {
        move(last, entry);
        setRun(bin, start, last);
        return;
      }
    }
    throw new IllegalStateException("a tile is missing from its bin");
  }

  private boolean hasRoom(int bin) {
    return end(run(bin)) < (bin + 1 < count ? start(run(bin + 1)) : first + count + capacity);
  }

  private void shiftUp(int firstBin, int lastBin) {
    for (int bin = lastBin; bin >= firstBin; bin--) {
      long run = run(bin);
      move(start(run), end(run));
      setRun(bin, start(run) + 1, end(run) + 1);
    }
  }

  private void shiftDown(int firstBin, int lastBin) {
    for (int bin = firstBin; bin <= lastBin; bin++) {
      long run = run(bin);
      move(end(run) - 1, start(run) - 1);
      setRun(bin, start(run) - 1, end(run) - 1);
    }
  }

  private void move(int from, int to) {
    cell[to] = cell[from];
    cell[to + capacity] = cell[from + capacity];
  }

  private void setRun(int bin, int start, int end) {
    cell[first + bin] = (long) end << Integer.SIZE | start;
  }
}

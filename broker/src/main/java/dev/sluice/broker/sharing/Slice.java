package dev.sluice.broker.sharing;

import static java.util.Objects.requireNonNull;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A range of an origin's log, and those of its readings that one version of a cover let through.
 */
public final class Slice {
  private static final int OVERHEAD_BYTES = 128;

  private final long from;
  private final long to;
  private final int version;
  private final Batch batch;
  private final @Nullable String lost;
  private final long[] positions;
  private final long weight;

  // Set on a link's slices: what to do once passed on, and which rows somebody took.
  private @Nullable Runnable onPassed;
  private boolean @Nullable [] taken;
  private int takenCount;
  private boolean forgotten;
  private long takings;

  Slice(long from, long to, int version, Batch batch, @Nullable String lost) {
    this.from = from;
    this.to = to;
    this.version = version;
    this.batch = batch;
    this.lost = lost;
    this.positions = positionsOf(batch);
    this.weight = OVERHEAD_BYTES + batch.weight();
  }

  static long[] positionsOf(Batch batch) {
    return batch.size() == 0 ? new long[0] : requireNonNull(batch.meta(Meta.POSITION)).words();
  }

  long from() {
    return from;
  }

  /** Returns the position after the range. */
  public long to() {
    return to;
  }

  int version() {
    return version;
  }

  long weight() {
    return weight;
  }

  /** Returns the readings, with their positions. */
  public Batch batch() {
    return batch;
  }

  /** Returns why the range's readings are gone, or null if they are not. */
  public @Nullable String lost() {
    return lost;
  }

  /** Returns the first row at or after a position; the batch's size if there is none. */
  public int rowAt(long position) {
    if (position <= from || position >= to) {
      return position <= from ? 0 : batch.size();
    }
    int found = Arrays.binarySearch(positions, 0, batch.size(), position);
    return found < 0 ? -found - 1 : found;
  }

  /** Returns a row's position. */
  public long positionOf(int row) {
    return positions[row];
  }

  /** Notes that a reader wanted these rows, so that they do not count as surplus. */
  public void markTaken(int[] rows, int count) {
    takings += count;
    boolean[] marks = taken;
    for (int i = 0; marks != null && i < count; i++) {
      takenCount += marks[rows[i]] ? 0 : 1;
      marks[rows[i]] = true;
    }
  }

  /** Returns whether its feed has let it go, so that no reader will be handed it again. */
  public boolean isForgotten() {
    return forgotten;
  }

  void forget() {
    forgotten = true;
  }

  /** Returns the rows that readers have taken, each counted once for every reader. */
  long takings() {
    return takings;
  }

  int untakenCount() {
    return batch.size() - takenCount;
  }

  /** Starts to track which rows are taken, and names what to do once the slice is passed on. */
  void track(Runnable onPassed) {
    this.onPassed = onPassed;
    this.taken = new boolean[batch.size()];
  }

  void passed() {
    if (onPassed != null) {
      onPassed.run();
      onPassed = null;
    }
  }
}

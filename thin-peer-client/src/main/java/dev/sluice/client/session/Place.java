package dev.sluice.client.session;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where one subscription stands in one origin.
 *
 * <p>What has been <em>received</em> is the lane's position. What has been <em>dealt with</em> is
 * the same, unless events wait for the handler: each puts a hold here, and the oldest hold is the
 * answer. A subscription that a delivery does not match thus moves on at no cost.
 */
final class Place {
  private final ArrayDeque<Supplier<Mark>> holds = new ArrayDeque<>(1);
  private long start;
  private Mark parked;
  private Lanes.@Nullable Track track;

  Place(long start, Mark mark) {
    this.start = start;
    parked = mark;
  }

  long start() {
    return start;
  }

  /** Moves a place that follows no lane. */
  void reset(long newStart, Mark mark) {
    start = newStart;
    parked = mark;
  }

  Lanes.@Nullable Track track() {
    if (track != null) {
      track = track.current();
    }
    return track;
  }

  void follow(Lanes.Track next, Lanes lanes) {
    lanes.follow(next);
    park(lanes);
    track = next;
  }

  /** Leaves the lane, and stays where that stands now. */
  void park(Lanes lanes) {
    Lanes.Track left = track();
    if (left != null) {
      parked = left.mark();
      lanes.leave(left);
      track = null;
    }
  }

  Mark received() {
    Lanes.Track current = track();
    return current == null ? parked : current.mark();
  }

  Mark dealt() {
    return holds.isEmpty() ? received() : holds.getFirst().get();
  }

  /** Returns what {@link #dealt} will be once the oldest hold has gone. */
  Mark dealtNext() {
    Iterator<Supplier<Mark>> later = holds.iterator();
    later.next();
    return later.hasNext() ? later.next().get() : received();
  }

  void hold(Supplier<Mark> mark) {
    holds.add(mark);
  }

  void releaseOldestHold() {
    holds.removeFirst();
  }
}

package dev.sluice.client.session;

import dev.sluice.proto.wire.OriginCursor;
import org.jspecify.annotations.Nullable;

/** Where one subscription stands in one origin. What it has received is its lane's position. */
final class Place extends Standing<Mark> {
  private long start;
  private Mark parked;
  private Lanes.@Nullable Track track;

  Place(long start, Mark mark) {
    this.start = start;
    parked = mark;
  }

  OriginCursor toCursor(long origin, Mark mark) {
    return OriginCursor.newBuilder()
        .setOrigin(origin)
        .addAllEpochs(mark.epochs())
        .setStart(start)
        .setPosition(mark.position())
        .build();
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

  @Override
  Mark received() {
    Lanes.Track current = track();
    return current == null ? parked : current.mark();
  }
}

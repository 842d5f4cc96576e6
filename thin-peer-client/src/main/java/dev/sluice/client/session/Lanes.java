package dev.sluice.client.session;

import dev.sluice.proto.wire.Lane;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of one connection that some subscription follows.
 *
 * <p>A position is kept once, in the lane, and followers point at it. An absorbed lane points at
 * the one that took it in, as in union-find. So neither a move nor a merge visits the followers.
 */
final class Lanes {
  /** One lane's state. */
  static final class Track {
    final String stream;
    final long origin;
    private final int number;
    private Mark mark;
    private int followers;
    private @Nullable Track absorber;

    private Track(Lane lane, Mark mark) {
      stream = lane.getStream();
      origin = lane.getOrigin();
      number = lane.getLane();
      this.mark = mark;
    }

    Mark mark() {
      return mark;
    }

    void moveTo(long position) {
      mark = mark.at(position);
    }

    /** Returns the lane that this one's followers follow now. */
    Track current() {
      Track track = this;
      while (track.absorber != null) {
        Track next = track.absorber;
        track.absorber = next.absorber == null ? next : next.absorber;
        track = next;
      }
      return track;
    }
  }

  private final Map<Integer, Track> byNumber = new HashMap<>();

  @Nullable Track get(int number) {
    return byNumber.get(number);
  }

  /** Makes or changes a lane, and follows it. The caller adds the followers, and then leaves. */
  Track enter(Lane lane) {
    Mark mark = new Mark(lane.getEpochsList(), lane.getPosition());
    Track track = byNumber.computeIfAbsent(lane.getLane(), number -> new Track(lane, mark));
    track.mark = mark;
    for (int number : lane.getAbsorbedList()) {
      Track absorbed = number == track.number ? null : byNumber.remove(number);
      if (absorbed != null) {
        absorbed.absorber = track;
        track.followers += absorbed.followers;
      }
    }
    follow(track);
    return track;
  }

  void follow(Track track) {
    track.followers++;
  }

  /** Forgets a lane with its last follower. The broker describes it whole if it gets another. */
  void leave(Track track) {
    if (--track.followers == 0) {
      byNumber.remove(track.number);
    }
  }
}

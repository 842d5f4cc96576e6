package dev.sluice.broker.sharing;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * One step for each reader that is seated at a relay. It may take several goes, so that a crowd of
 * replays holds up no other stream, and no socket.
 */
final class Turn {
  private static final long REPLAYED_BYTES_PER_GO = 4 << 20;
  private static final Seat[] NO_SEATS = {};

  private final Seating seating;
  private final List<Feed> feeds;
  private final int firstFeed;
  private int feedsDone;
  private Seat[] seats = NO_SEATS;
  private int seatsDone;

  Turn(Seating seating, RandomGenerator random) {
    seating.seatStanding();
    this.seating = seating;
    this.feeds = seating.feeds();
    // A different feed goes first each time, since two may compete for one connection.
    this.firstFeed = feeds.size() < 2 ? 0 : random.nextInt(feeds.size());
  }

  /** Has a go, and returns whether the turn is over. */
  boolean proceed() {
    long replayedBytes = 0;
    for (; feedsDone < feeds.size(); feedsDone++) {
      Feed feed = feeds.get((firstFeed + feedsDone) % feeds.size());
      if (seatsDone == 0) {
        seats = feed.seats.toArray(NO_SEATS);
      }
      for (; seatsDone < seats.length; seatsDone++) {
        if (replayedBytes >= REPLAYED_BYTES_PER_GO) {
          return false;
        }
        Seat seat = seats[seatsDone];
        long takenBytes = seat.reader.seat() == seat ? seat.step() : 0;
        // Live readers go together, which holds their publishers to their pace.
        replayedBytes += feed.isLive() ? 0 : takenBytes;
      }
      seatsDone = 0;
      tend(feed);
    }
    return true;
  }

  private void tend(Feed feed) {
    if (feed.seats.isEmpty() && !feed.lingers()) {
      seating.disband(feed);
    } else if (!feed.isClosed()) {
      feed.release();
      feed.supply();
    }
  }
}

package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Keeps an alarm from waiting behind an archive. While a feed has more backlog than it cleared in
 * the last second, the readers that together want little of it move to a feed of their own. They
 * come back once the first has caught up, having sent at most an eighth of its readings twice.
 */
final class Overtaking {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final double LIGHT_SHARE = 1.0 / 8;
  private static final long ENOUGH_ROWS = 64;

  private final LinkFeed feed;
  private final Chore check;
  private long positionAtCheck;
  private boolean watching;

  Overtaking(LinkFeed feed) {
    this.feed = feed;
    this.check = new Chore(feed.relay.context().loop(), this::check);
  }

  /** Starts to watch the feed, if it has a backlog. */
  void watch() {
    if (!watching && feed.backlog() > 0 && feed.end == Reader.ENDLESS) {
      watching = true;
      positionAtCheck = feed.position();
      check.after(INTERVAL);
    }
  }

  private void check() {
    watching = false;
    if (feed.isClosed() || feed.answeredVersion() < 0) {
      return;
    }
    // Slices that nobody has taken say that the readers are slow, and not the link.
    if (feed.backlog() > feed.position() - positionAtCheck && feed.heldBytes() == 0) {
      letLightReadersPass();
    }
    // A feed that waits for its turn on the link has no news until its next slice.
    if (feed.position() > positionAtCheck || feed.heldBytes() > 0) {
      watch();
    }
  }

  private void letLightReadersPass() {
    List<Seat> measured =
        feed.seats.stream()
            .filter(seat -> seat.offeredRows >= ENOUGH_ROWS && seat.gap == null)
            .sorted(Comparator.comparingDouble(Seat::share))
            .toList();
    List<Reader> light = new ArrayList<>();
    double share = 0;
    for (Seat seat : measured) {
      share += seat.share();
      if (share <= LIGHT_SHARE) {
        light.add(seat.reader);
      } else {
        seat.reader.divide();
      }
    }
    if (!light.isEmpty() && light.size() < measured.size()) {
      feed.relay.context().count(Counter.READERS_LET_PASS, light.size());
      feed.relay.seating().seatApart(light);
    }
  }
}

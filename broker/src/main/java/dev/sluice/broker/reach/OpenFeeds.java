package dev.sluice.broker.reach;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.front.Front;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A broker's open feeds. Now and then each saves a cursor that has moved over no rows, so that it
 * has little to replay. They share one timer, since one of its own would keep a closed feed alive.
 */
final class OpenFeeds {
  private static final Duration SAVE_INTERVAL = Duration.ofMinutes(1);

  final Front front;
  private final Set<QueryFeed> feeds = new LinkedHashSet<>();
  private final Chore save;

  OpenFeeds(Front front) {
    this.front = front;
    this.save = new Chore(front.context().loop(), this::saveAll);
  }

  void add(QueryFeed feed) {
    feeds.add(feed);
    save.after(SAVE_INTERVAL);
  }

  void remove(QueryFeed feed) {
    feeds.remove(feed);
  }

  private void saveAll() {
    List.copyOf(feeds).forEach(QueryFeed::saveIfMoved);
    if (!feeds.isEmpty()) {
      save.after(SAVE_INTERVAL);
    }
  }
}

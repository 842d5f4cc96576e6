package dev.sluice.broker.window.exchange;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.query.Expr;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The feeds of one origin that agree in filter and grouping. It brings them to one position, where
 * they merge: a feed that is behind another asks for just the slice between them.
 */
final class Channel {
  /** What the receivers of a channel agree in. */
  record Key(long origin, Expr where, List<Expr> keys) {
    static Key of(Origin origin, Panes panes) {
      return new Key(origin.id(), panes.where(), panes.layout().keys());
    }
  }

  final Exchange exchange;
  final List<Feed> feeds = new ArrayList<>();

  private final Key key;
  private final Chore review;
  private Origin origin;

  Channel(Exchange exchange, Key key, Origin origin) {
    this.exchange = exchange;
    this.key = key;
    this.origin = origin;
    this.review = new Chore(exchange.context.loop(), this::reviewNow);
  }

  Origin origin() {
    return origin;
  }

  void add(Receiver receiver, long from) {
    feeds.add(new Feed(this, receiver, from));
    wake();
  }

  void wake() {
    review.soon();
  }

  void onEpoch(Origin next) {
    long agreedUpTo = next.lineage().agreesUpTo(origin.lineage());
    origin = next;
    feeds.forEach(feed -> feed.onEpoch(agreedUpTo));
    wake();
  }

  private void reviewNow() {
    feeds.sort(Comparator.comparingLong(Feed::position));
    for (int i = 0; i < feeds.size(); i++) {
      align(feeds.get(i), feeds.subList(i + 1, feeds.size()));
    }
    List<Feed> over = feeds.stream().filter(Feed::isOver).toList();
    over.forEach(Feed::closeTap);
    feeds.removeIf(Feed::isOver);
    if (feeds.isEmpty()) {
      exchange.forget(key, this);
    }
    List.copyOf(feeds).forEach(feed -> feed.review(origin));
  }

  /** Merges a feed with those at its position, and sends it after the nearest one ahead. */
  private static void align(Feed feed, List<Feed> ahead) {
    for (int i = 0; i < ahead.size() && feed.isAtRest() && !feed.isOver(); i++) {
      Feed other = ahead.get(i);
      Optional<Panes> common =
          other.isAtRest() && !other.isOver() ? feed.widenedBy(other.panes()) : Optional.empty();
      if (common.isEmpty()) {
        continue;
      }
      if (other.position() > feed.position()) {
        feed.chase(other.position());
        return;
      } else if (feed.server() == null && other.server() != null) {
        other.absorb(feed, other.panes().covers(common.get()) ? other.panes() : common.get());
      } else {
        feed.absorb(other, common.get());
      }
    }
  }
}

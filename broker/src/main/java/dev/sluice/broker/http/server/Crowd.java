package dev.sluice.broker.http.server;

import io.netty.channel.Channel;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Counts a door's connections. At the limit, the one that has kept the door waiting longest makes
 * way, so that clients who never finish cannot shut out those who do. Thread-safe.
 */
final class Crowd {
  private final int limit;
  private final Set<Channel> waitedFor = new LinkedHashSet<>();
  private int count;

  Crowd(int limit) {
    this.limit = limit;
  }

  /** Counts a new channel until it closes, and returns one to close, which may be the same. */
  synchronized Optional<Channel> enter(Channel channel) {
    count++;
    waitedFor.add(channel);
    channel.closeFuture().addListener(closed -> leave(channel));
    if (count <= limit) {
      return Optional.empty();
    }
    Channel longest = waitedFor.iterator().next();
    waitedFor.remove(longest);
    return Optional.of(longest);
  }

  /** Says that the door waits for a channel's client from now on, or does so no more. */
  synchronized void setWaitedFor(Channel channel, boolean waiting) {
    waitedFor.remove(channel);
    if (waiting && channel.isOpen()) {
      waitedFor.add(channel);
    }
  }

  synchronized int size() {
    return count;
  }

  private synchronized void leave(Channel channel) {
    count--;
    waitedFor.remove(channel);
  }
}

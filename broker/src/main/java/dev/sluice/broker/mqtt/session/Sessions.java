package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Room;
import dev.sluice.broker.mqtt.store.Sender;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Every session, by its client's name and by the key that the disk knows it by, and the room that
 * they share.
 */
final class Sessions {
  static final String NO_ROOM = "the sessions fill their share of the broker's memory";

  /** Lasting sessions leave one part in so many of the room free. */
  private static final int SPARE_PARTS = 8;

  private final Parts parts;
  private final long maxExpirySeconds;

  /** For sessions, their wills and their subscriptions. */
  private final Room room;

  // By text, since a HashMap stays quick on strings that were chosen to collide.
  private final Map<String, Map<String, Session>> byOwner = new HashMap<>();
  private final Map<Long, Session> byKey = new LinkedHashMap<>();

  private int subscriptionCount;

  Sessions(Parts parts, long maxExpirySeconds) {
    this.parts = parts;
    this.maxExpirySeconds = maxExpirySeconds;
    this.room = new Room(parts.context().limits().stateBytes());
  }

  /**
   * Returns the longest that one waits for its client, whatever it asked for and in whichever run.
   */
  long maxExpirySeconds() {
    return maxExpirySeconds;
  }

  /**
   * Returns whether they may take so much more. Lasting ones leave a part of the room free, or
   * those whose clients never return would in the end keep everybody out.
   */
  boolean hasRoomFor(long bytes, boolean lasts) {
    long spareBytes = lasts && bytes > 0 ? parts.context().limits().stateBytes() / SPARE_PARTS : 0;
    return room.fits(bytes + spareBytes);
  }

  /** Counts a session's change of will. */
  void onWillReplaced(@Nullable Will old, @Nullable Will next) {
    room.take(Will.weigh(next) - Will.weigh(old));
  }

  /** Counts a subscription in, with a sign of 1, or out, with -1. */
  void count(Subscription subscription, int sign) {
    room.take(sign * subscription.weight());
    subscriptionCount += sign;
  }

  int subscriptionCount() {
    return subscriptionCount;
  }

  int size() {
    return byKey.size();
  }

  List<Session> all() {
    return List.copyOf(byKey.values());
  }

  @Nullable Session find(Session.Name name) {
    return byOwner.getOrDefault(name.owner(), Map.of()).get(name.clientId());
  }

  @Nullable Session find(long key) {
    return byKey.get(key);
  }

  Session create(Session.Name name, boolean durable) {
    long key;
    do {
      key = Sender.newKey(parts.context().random());
    } while (byKey.containsKey(key));
    return add(new Session(parts, this, key, name, durable, false));
  }

  void remove(Session session) {
    byKey.remove(session.key);
    byOwner.computeIfPresent(
        session.name.owner(),
        (owner, owned) ->
            owned.remove(session.name.clientId(), session) && owned.isEmpty() ? null : owned);
    room.take(-session.name.weight());
  }

  /** Makes the saved sessions again. Parts whose session was lost to damage are removed. */
  void recall(Records records) {
    records
        .sessions()
        .forEach(
            (key, saved) -> {
              Session.Name name = new Session.Name(saved.getOwner(), saved.getClientId());
              add(new Session(parts, this, Long.parseLong(key), name, saved.getDurable(), true))
                  .recall(saved);
            });
    records
        .subscriptions(parts.saver())
        .forEach(
            (path, saved) -> {
              String[] keyAndText = path.split("/", 2);
              Session session = find(Long.parseLong(keyAndText[0]));
              if (session == null) {
                parts.saver().remove(Records.SUBSCRIPTION + path);
              } else {
                session.subscriptions.recall(Subscription.of(keyAndText[1], saved));
              }
            });
    records
        .progress(Records.PROGRESS, parts.saver())
        .forEach(
            (key, saved) -> {
              Session session = find(Long.parseLong(key));
              if (session == null) {
                parts.saver().remove(Records.PROGRESS + key);
              } else {
                session.recall(saved);
              }
            });
  }

  private Session add(Session session) {
    byKey.put(session.key, session);
    byOwner
        .computeIfAbsent(session.name.owner(), owner -> new HashMap<>())
        .put(session.name.clientId(), session);
    room.take(session.name.weight());
    return session;
  }
}

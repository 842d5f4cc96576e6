package dev.sluice.broker.mqtt.session;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.mqtt.delivery.Share;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Saver;
import dev.sluice.proto.wire.MqttState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One session's subscriptions: it saves them, and connects each to its source of messages. */
final class Subscriptions {
  private final Saver saver;
  private final Sessions sessions;
  private final Session session;
  private final Map<String, Subscription> byText = new LinkedHashMap<>();
  private final Map<String, ByteString> cursors = new HashMap<>();
  private final Map<String, Tap> taps = new LinkedHashMap<>();
  private int noLocalCount;

  Subscriptions(Saver saver, Sessions sessions, Session session) {
    this.saver = saver;
    this.sessions = sessions;
    this.session = session;
  }

  @Nullable Subscription get(String text) {
    return byText.get(text);
  }

  /** Returns whether the session's own messages must be told from others'. */
  boolean hasNoLocal() {
    return noLocalCount > 0;
  }

  /** Adds a subscription, or replaces the one with the same text [MQTT-3.8.4-3]. */
  void put(Subscription subscription) {
    recall(subscription);
    if (session.durable) {
      saver.soon(recordOf(subscription.text()), subscription::saved);
    }
  }

  /** Adds a subscription that is on disk already. */
  void recall(Subscription subscription) {
    count(byText.put(subscription.text(), subscription), -1);
    count(subscription, 1);
    switch (subscription.kind()) {
      case PLAIN ->
          session.subscriber.subscribe(
              subscription.filter(), subscription.options(), subscription.since());
      case SHARED -> session.subscriber.join(Share.of(subscription.text()), subscription.options());
      case FED -> {}
    }
  }

  /** Removes a subscription, and returns whether there was one. */
  boolean remove(String text) {
    closeTap(text);
    Subscription removed = byText.remove(text);
    if (removed == null) {
      return false;
    }
    count(removed, -1);
    switch (removed.kind()) {
      case PLAIN -> session.subscriber.unsubscribe(removed.filter());
      case SHARED -> session.subscriber.leave(Share.of(text));
      case FED -> {
        cursors.remove(text);
        session.progress.soon();
      }
    }
    if (session.durable) {
      saver.remove(recordOf(text));
    }
    return true;
  }

  void removeAll() {
    List.copyOf(byText.keySet()).forEach(this::remove);
  }

  /** Drops what a returning client may no longer read, with its messages queued and in flight. */
  void holdTo(Principal principal, Feeds feeds) {
    byText.values().stream()
        .filter(each -> each.kind() != Subscription.Kind.FED)
        .map(Subscription::text)
        .filter(text -> !principal.maySubscribeTopics(Share.filterOf(text)))
        .toList()
        .forEach(this::remove);
    session.subscriber.resendOnly(feeds.readableBy(principal));
  }

  /** Starts each feed again from its cursor. */
  void resumeFeeds(Connection connection, Principal principal) {
    byText.values().stream()
        .filter(each -> each.kind() == Subscription.Kind.FED)
        .toList()
        .forEach(each -> openFeed(connection, principal, each, false, null));
  }

  /** Starts a feed, from the cursor of any that it replaces. A new one is added once it opens. */
  void openFeed(
      Connection connection,
      Principal principal,
      Subscription subscription,
      boolean retained,
      @Nullable BiConsumer<Reason, String> answer) {
    String text = subscription.text();
    closeTap(text);
    Tap tap = new Tap(connection, session, subscription, answer);
    taps.put(text, tap);
    ByteString cursor = cursors.get(text);
    tap.open(
        new Feed.Request(principal, text, cursor == null ? null : cursor.toByteArray(), retained));
  }

  void closeFeeds() {
    List.copyOf(taps.keySet()).forEach(this::closeTap);
  }

  void setCursor(String text, byte[] cursor) {
    cursors.put(text, ByteString.copyFrom(cursor));
  }

  void save(MqttState.Progress.Builder progress) {
    progress.putAllCursors(cursors);
  }

  void recall(MqttState.Progress saved) {
    cursors.putAll(saved.getCursorsMap());
  }

  /** Stops a feed, and keeps its subscription and its cursor if it has them. */
  void closeTap(String text) {
    Tap tap = taps.remove(text);
    if (tap != null) {
      tap.close();
    }
  }

  private void count(@Nullable Subscription subscription, int sign) {
    if (subscription != null) {
      sessions.count(subscription, sign);
      noLocalCount += subscription.options().noLocal() ? sign : 0;
    }
  }

  private String recordOf(String text) {
    return Records.SUBSCRIPTION + session.key + "/" + text;
  }
}

package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.core.Core;
import dev.sluice.broker.core.Insides;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.session.Feed;
import dev.sluice.broker.mqtt.store.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A slow, persistent MQTT session with one {@code $site/} filter, which keeps each last value. */
final class Mirror implements Feed.Sink {
  final String filter;
  final List<Message> live = new ArrayList<>();
  final List<Message> retained = new ArrayList<>();
  final Map<String, String> values = new TreeMap<>();
  Principal principal = Principal.UNRESTRICTED;
  Reason refusal;
  Runnable onFirstOpened = () -> {};

  private final Timeline timeline;
  private final Machine broker;
  private Core core;
  private Feed feed;
  private byte[] cursor;
  private boolean ready = true;

  Mirror(Timeline timeline, Machine broker, String filter) {
    this.timeline = timeline;
    this.broker = broker;
    this.filter = filter;
  }

  static String text(Message message) {
    return new String(message.payload(), UTF_8);
  }

  /** Connects afresh, if its broker is up. */
  Mirror reconnect() {
    if (isConnected()) {
      feed.close();
    }
    if (broker.isUp()) {
      core = broker.core();
      ready = true;
      feed =
          Insides.feeds(core)
              .open(new Feed.Request(principal, filter, cursor, cursor == null), this);
    }
    return this;
  }

  boolean isConnected() {
    return broker.isUp() && broker.core() == core;
  }

  boolean isSubscribed() {
    return cursor != null;
  }

  void leave() {
    feed.close();
  }

  @Override
  public void onOpened(byte[] start) {
    if (cursor == null) {
      cursor = start;
      onFirstOpened.run();
    }
  }

  @Override
  public void onRefused(Reason reason, String text) {
    refusal = reason;
  }

  @Override
  public boolean isReady() {
    return ready;
  }

  @Override
  public void onMessages(List<Message> messages, boolean areRetained, byte[] cursorAfter) {
    (areRetained ? retained : live).addAll(messages);
    for (Message message : messages) {
      if (message.retain()) {
        values.compute(
            message.topic(), (topic, old) -> text(message).isEmpty() ? null : text(message));
      }
    }
    cursor = cursorAfter;
    ready = false;
    Feed current = feed;
    timeline.after(
        timeline.anyNanosUpTo(Duration.ofSeconds(1)),
        () -> {
          if (isConnected() && feed == current) {
            ready = true;
            feed.resume();
          }
        });
  }
}

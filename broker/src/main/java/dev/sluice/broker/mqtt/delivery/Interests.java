package dev.sluice.broker.mqtt.delivery;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Sender;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.predicate.topic.TopicTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Finds the backlogs that want each message of a batch. */
final class Interests {
  private static final int MAX_CACHED_BYTES = 4 << 20;
  private static final int ENTRY_BYTES = 64;
  private static final Interest[] NOBODY = {};

  /** A backlog wants a filter's messages, from a position on. */
  record Interest(Backlog backlog, TopicFilter filter, Options options, long since) {}

  private final TopicTree<Map<Backlog, Interest>> tree = new TopicTree<>();

  /** What recent topics matched. Sensors repeat theirs, so most need no walk. */
  private Map<String, Interest[]> cache = new HashMap<>();

  private int cachedBytes;
  private final List<Backlog> found = new ArrayList<>();

  /** Adds an interest, in the place of its backlog's last one in that filter. */
  void add(Interest interest) {
    tree.computeIfAbsent(interest.filter(), LinkedHashMap::new).put(interest.backlog(), interest);
    clearCache();
  }

  void remove(Interest interest) {
    Map<Backlog, Interest> all = tree.get(interest.filter());
    if (all != null && all.remove(interest.backlog()) != null && all.isEmpty()) {
      tree.remove(interest.filter());
    }
    clearCache();
  }

  /** Hands out one delivery for each message and each backlog that wants it, in the log's order. */
  void match(Messages rows, long firstPosition, BiConsumer<Backlog, Delivery> taker) {
    for (int row = 0; row < rows.size() && tree.size() > 0; row++) {
      Interest[] matching = matching(rows.topic(row));
      if (matching.length > 0) {
        deal(Message.at(rows, row), firstPosition + row, Sender.at(rows, row), matching, taker);
      }
    }
  }

  private void deal(
      Message message,
      long position,
      long sender,
      Interest[] matching,
      BiConsumer<Backlog, Delivery> taker) {
    Burden burden = new Burden(message.weight());
    for (Interest interest : matching) {
      Backlog backlog = interest.backlog();
      boolean isOwn = interest.options().noLocal() && Sender.session(sender) == backlog.session;
      if (position >= interest.since() && !isOwn) {
        if (backlog.candidate == null) {
          backlog.candidate = new Delivery(position, message);
          backlog.candidate.burden = burden;
          found.add(backlog);
        }
        backlog.candidate.serving(interest.options(), message.qos(), message.retain());
      }
    }
    for (int i = 0; i < found.size(); i++) {
      Backlog backlog = found.get(i);
      Delivery delivery = requireNonNull(backlog.candidate);
      backlog.candidate = null;

      taker.accept(backlog, delivery);
    }
    found.clear();
  }

  private Interest[] matching(String topic) {
    Interest[] matching = cache.get(topic);
    if (matching == null) {
      List<Interest> all = new ArrayList<>();
      tree.matching(topic).forEach(each -> all.addAll(each.values()));
      matching = all.toArray(NOBODY);
      if (cachedBytes > MAX_CACHED_BYTES) {
        clearCache();
      }
      cachedBytes += ENTRY_BYTES + topic.length() + Integer.BYTES * matching.length;
      cache.put(topic, matching);
    }
    return matching;
  }

  private void clearCache() {
    cache = cache.isEmpty() ? cache : new HashMap<>();
    cachedBytes = 0;
  }
}

package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The half of a session that receives. Whenever its outbox has room it fills it, in turn from its
 * backlog and its other sources. A new subscription's retained values take its place in the log:
 * after all older messages, before all newer.
 */
public final class Subscriber {
  private static final int MESSAGES_PER_TURN = 64;

  /** Has messages from outside the log. */
  public interface Source {
    /** Calls {@link #add} if it has anything, and returns whether it did. */
    boolean supply();
  }

  /** The retained values stored before a position, of the topics after the last one taken. */
  private record Snapshot(long before, @Nullable String afterTopic) {}

  final Outbox outbox;
  private final Post post;
  private final Memo memo;
  private final boolean durable;
  private final Chore pump;
  private final Backlog backlog;
  private final Map<TopicFilter, Snapshot> snapshots = new LinkedHashMap<>();
  private final Map<Share, Group> groups = new LinkedHashMap<>();

  // Only those that may have something, so that a message costs the same however many there are.
  private final Set<Source> sources = new LinkedHashSet<>();
  private final Set<Group> waitingGroups = new LinkedHashSet<>();

  private boolean present;

  /**
   * Makes one with no subscriptions.
   *
   * @param memo the record that {@link #save} goes into
   * @param durable whether that is kept
   */
  public Subscriber(Post post, long session, Memo memo, boolean durable) {
    this.post = post;
    this.memo = memo;
    this.durable = durable;
    this.pump = new Chore(post.context.loop(), this::pump);
    Runnable wake = pump::soon;
    this.backlog = new Backlog(post, session, memo, wake);
    this.outbox = new Outbox(post, memo, wake);
  }

  /** Starts to send on a connection. */
  public void attach(Outlet outlet) {
    setPresent(true);
    outbox.attach(outlet);
  }

  /** Gives up, as each comes to be sent, the messages now in flight whose topics fail a test. */
  public void resendOnly(Predicate<String> topics) {
    outbox.resendOnly(topics);
  }

  /** The connection has ended. */
  public void detach() {
    setPresent(false);
    outbox.detach();
  }

  /** The session has ended, after its connection and all its subscriptions. */
  public void end() {
    outbox.abandon();
  }

  /** There may be more to send, or room to send it. */
  public void wake() {
    pump.soon();
  }

  /** Takes a filter's messages from a position on, under these options instead of any before. */
  public void subscribe(TopicFilter filter, Options options, long since) {
    backlog.want(filter, options, since);
  }

  /** Sends the values that are retained now under a filter that it has subscribed to. */
  public void sendRetained(TopicFilter filter) {
    if (post.retained.next(filter, null) != null) {
      snapshots.remove(filter);
      snapshots.put(filter, new Snapshot(post.journal.position(), null));
      memo.soon();
    }
  }

  /** Takes no more of a filter's messages, though some that are at hand may still be sent. */
  public void unsubscribe(TopicFilter filter) {
    backlog.stopWanting(filter);
    if (snapshots.remove(filter) != null) {
      memo.soon();
    }
  }

  /** Joins a shared subscription, or changes its options there. */
  public void join(Share share, Options options) {
    Group group = post.groups.computeIfAbsent(share, absent -> new Group(post, share));
    groups.put(share, group);
    group.join(this, options);
    group.setPresent(this, present);
  }

  /** Leaves a shared subscription. */
  public void leave(Share share) {
    Group group = groups.remove(share);
    if (group != null) {
      waitingGroups.remove(group);
      group.leave(this);
    }
  }

  /** Asks a source for messages until it has none, or no longer. */
  public void setSource(Source source, boolean asked) {
    if (asked) {
      sources.add(source);
    } else {
      sources.remove(source);
    }
  }

  /** Takes messages that the log cannot give again. Retained values keep their flag. */
  public void add(List<Message> messages, Options options, boolean areRetained) {
    for (Message message : messages) {
      Delivery delivery =
          new Delivery(Delivery.UNLOGGED, message)
              .serving(options, message.qos(), message.retain());
      delivery.retain |= areRetained;
      outbox.add(delivery);
    }
    memo.later();
  }

  /** Takes a PUBACK, a PUBREC or a PUBCOMP. */
  public void onAck(Packet.Ack ack) {
    outbox.onAck(ack);
  }

  /** Sends a step of QoS 2, in its turn, once a save is on disk. */
  public void reply(Packet.Ack ack, long ticket) {
    outbox.reply(ack, ticket);
  }

  /** Adds how far it has come to a record. */
  public void save(MqttState.Progress.Builder progress) {
    backlog.save(progress);
    outbox.save(progress);
    snapshots.forEach(
        (filter, snapshot) -> {
          MqttState.Progress.Snapshot.Builder saved =
              progress
                  .addSnapshotsBuilder()
                  .setFilter(filter.toString())
                  .setBefore(snapshot.before());
          if (snapshot.afterTopic() != null) {
            saved.setAfterTopic(snapshot.afterTopic());
          }
        });
  }

  /** Takes what was saved. */
  public void recall(MqttState.Progress saved) {
    backlog.recall(saved);
    outbox.recall(saved);
    for (MqttState.Progress.Snapshot each : saved.getSnapshotsList()) {
      TopicFilter filter = TopicFilter.of(each.getFilter());
      if (backlog.wants(filter)) {
        snapshots.put(
            filter,
            new Snapshot(each.getBefore(), each.hasAfterTopic() ? each.getAfterTopic() : null));
      }
    }
  }

  /** Has a group deal to it again once it has room. */
  void callWhenFree(Group group) {
    waitingGroups.add(group);
  }

  boolean isDurable() {
    return durable;
  }

  private void setPresent(boolean isPresent) {
    present = isPresent;
    backlog.setPresent(isPresent);
    groups.values().forEach(group -> group.setPresent(this, isPresent));
  }

  private void pump() {
    outbox.send();
    while (outbox.hasRoom() && (takeRetained() || takeTurn())) {
      outbox.send();
    }
    post.countSent();
    while (!waitingGroups.isEmpty() && outbox.couldSendAtOnce()) {
      removeFirst(waitingGroups).onRoom(this);
    }
  }

  private boolean areRetainedDue() {
    return !snapshots.isEmpty()
        && !backlog.hasAnyBefore(snapshots.values().iterator().next().before());
  }

  private boolean takeRetained() {
    if (!areRetainedDue()) {
      return false;
    }
    Map.Entry<TopicFilter, Snapshot> first = snapshots.entrySet().iterator().next();
    TopicFilter filter = first.getKey();
    long before = first.getValue().before();
    Retained.Value value = post.retained.next(filter, first.getValue().afterTopic());
    if (value == null) {
      snapshots.remove(filter);
      memo.later();
      return true;
    }
    first.setValue(new Snapshot(before, value.message().topic()));
    // A later one comes through the backlog.
    if (value.position() < before) {
      add(List.of(value.message()), backlog.options(filter), true);
    }
    return true;
  }

  private boolean takeTurn() {
    boolean took = false;
    while (!took && !sources.isEmpty()) {
      Source source = removeFirst(sources);
      took = source.supply();
      setSource(source, took);
    }
    Delivery next;
    for (int i = 0;
        i < MESSAGES_PER_TURN
            && outbox.hasRoom()
            && !areRetainedDue()
            && (next = backlog.poll()) != null;
        i++) {
      outbox.add(next);
      took = true;
    }
    return took;
  }

  private static <T> T removeFirst(Set<T> inOrder) {
    T first = inOrder.iterator().next();
    inOrder.remove(first);
    return first;
  }
}

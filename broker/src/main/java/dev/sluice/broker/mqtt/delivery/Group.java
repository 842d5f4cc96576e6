package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Sender;
import dev.sluice.proto.wire.MqttState;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A shared subscription. It has one backlog, and deals it in turn to the members that could send a
 * message at once. So a slow or absent member is passed over, and holds nothing up. It is saved
 * while any member's session is, in the same write as that member's messages in flight.
 */
final class Group {
  private static final Options AS_PUBLISHED = new Options(2, false, true, 0);
  private static final int MAX_RETURNED = Packet.MAX_ID;

  private final Post post;
  private final Share share;
  private final Memo memo;
  private final Backlog backlog;
  private final Chore deal;
  private final Map<Subscriber, Options> members = new HashMap<>();
  private final Set<Subscriber> present = new LinkedHashSet<>();

  /** Present members that may have room, the one that has waited longest first. */
  private final Set<Subscriber> turns = new LinkedHashSet<>();

  private final Deque<Long> returned = new ArrayDeque<>(0);

  /** In flight at QoS 1 to members whose sessions would end with the broker. Saved as returned. */
  private final LongSet lent = new LongLinkedOpenHashSet(0);

  private int durableMembers;

  Group(Post post, Share share) {
    this.post = post;
    this.share = share;
    this.memo = new Memo(post.saver, Records.GROUP + share, this::saved, false);
    this.deal = new Chore(post.context.loop(), this::deal);
    this.backlog = new Backlog(post, Sender.NOBODY, memo, deal::soon);
    // It only ever reads back ranges that began after it did.
    backlog.want(share.filter(), AS_PUBLISHED, 0);
  }

  Share share() {
    return share;
  }

  /** Adds a member, or changes its options. */
  void join(Subscriber member, Options options) {
    if (members.put(member, options) == null && member.isDurable()) {
      durableMembers++;
      memo.setKept(true);
    }
  }

  /** Removes a member. The last takes the group and its backlog with it. */
  void leave(Subscriber member) {
    setPresent(member, false);
    members.remove(member);
    durableMembers -= member.isDurable() ? 1 : 0;
    memo.setKept(durableMembers > 0);
    if (members.isEmpty()) {
      backlog.stopWanting(share.filter());
      post.groups.remove(share);
    }
  }

  void setPresent(Subscriber member, boolean isPresent) {
    if (isPresent) {
      present.add(member);
      member.callWhenFree(this);
    } else {
      present.remove(member);
      turns.remove(member);
    }
    backlog.setPresent(!present.isEmpty());
  }

  /** A present member may have room. */
  void onRoom(Subscriber member) {
    turns.add(member);
    deal();
  }

  /** Takes back a message at QoS 1 whose member's session ended without acknowledging it. */
  void takeBack(long position) {
    lent.remove(position);
    if (returned.size() < MAX_RETURNED) {
      returned.add(position);
      memo.soon();
      deal.soon();
    }
  }

  /** A member is done with a message. */
  void onSettled(long position) {
    if (lent.remove(position)) {
      memo.later();
    }
  }

  void recall(MqttState.Progress saved) {
    backlog.recall(saved);
    returned.addAll(saved.getReturnedList());
  }

  private void deal() {
    while (!turns.isEmpty()) {
      Subscriber member = turns.iterator().next();
      Options options = members.get(member);
      if (options == null || !member.outbox.couldSendAtOnce()) {
        turns.remove(member);
        member.callWhenFree(this);
        continue;
      }
      Delivery next = next();
      if (next == null) {
        break;
      }
      Delivery dealt =
          new Delivery(next.position, next.message).serving(options, next.qos, next.retain);
      dealt.group = this;
      dealt.isLarge = next.isLarge;
      if (dealt.qos == 1 && !member.isDurable()) {
        lent.add(dealt.position);
      }
      if (dealt.qos == 2 || (dealt.qos == 1 && member.isDurable())) {
        dealt.ticket = memo.soon();
      } else if (next.qos > 0) {
        memo.later();
      }
      member.outbox.add(dealt);
      member.outbox.send();
      turns.remove(member);
      turns.add(member);
    }
    post.countSent();
  }

  private @Nullable Delivery next() {
    Long position = returned.poll();
    return position == null
        ? backlog.poll()
        : new Delivery(position, null).serving(AS_PUBLISHED, 1, false);
  }

  private MqttState.Progress saved() {
    MqttState.Progress.Builder progress =
        MqttState.Progress.newBuilder().addAllReturned(lent).addAllReturned(returned);
    backlog.save(progress);
    return progress.build();
  }
}

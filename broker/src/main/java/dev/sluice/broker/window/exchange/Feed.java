package dev.sluice.broker.window.exchange;

import static dev.sluice.broker.sharing.Reader.ENDLESS;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.operator.Attribution;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Packet;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.sharing.Meter;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.proto.wire.PaneAsk;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pulls an origin's slices, a page at a time, for receivers that stand at one position.
 *
 * <p>An endless feed opens a tap at the next broker on the route, which may thus serve many from
 * one feed of its own. A slice with a given end is asked of the origin itself: that of a bounded
 * feed, the one that brings a feed level with another, and the rest of one that was cut off.
 */
final class Feed {
  private static final long RETRY_MILLIS = 250;

  /** An origin with something to send will do so by itself within this long of a pane's close. */
  private static final long HURRY_AFTER_MILLIS = 250;

  /** After this many slices spent on catching another feed, one is needed to learn the clock. */
  private static final int MAX_CHASES = 2;

  final long end;
  final Meter meter = new Meter();

  private final Channel channel;
  private final Exchange exchange;
  private final Context context;
  private final Alarm alarm;
  private final Set<Receiver> receivers = new LinkedHashSet<>();
  private Panes panes;
  private boolean mayNarrow;
  private long position;
  private long goal;
  private int chases;
  private boolean served;

  private @Nullable OpenTap tap;
  private long retryAtMillis = Long.MIN_VALUE;

  // The first page of a slice that is not yet whole.
  private @Nullable PanePage begun;
  private long groupsHad;

  private long clockMillis = Clocks.UNKNOWN;
  private long clockHeardMillis;

  Feed(Channel channel, Receiver first, long from) {
    this.channel = channel;
    this.exchange = channel.exchange;
    this.context = exchange.context;
    this.alarm = new Alarm(context, this::wake);
    this.panes = first.panes;
    this.position = from;
    this.end = first.end;
    this.goal = end;
    receivers.add(first);
    first.moveTo(this);
  }

  Panes panes() {
    return panes;
  }

  long position() {
    return position;
  }

  @Nullable Site server() {
    return tap == null ? null : tap.server;
  }

  Collection<Receiver> receivers() {
    return receivers;
  }

  boolean isOver() {
    return receivers.isEmpty() || position >= end;
  }

  /** Returns whether it has reached the origin's head, at least once. */
  boolean isLive() {
    return clockMillis != Clocks.UNKNOWN;
  }

  /** Returns whether it may take on other receivers, or hand over its own. */
  boolean isAtRest() {
    return begun == null && goal == ENDLESS;
  }

  void wake() {
    channel.wake();
  }

  void remove(Receiver receiver) {
    receivers.remove(receiver);
    mayNarrow = true;
    wake();
  }

  /** Returns the panes that would serve its receivers and some more, if they can share. */
  Optional<Panes> widenedBy(Panes more) {
    if (panes.covers(more)) {
      return Optional.of(panes);
    }
    List<Panes> all = new ArrayList<>(List.of(more));
    receivers.forEach(receiver -> all.add(receiver.panes));
    return Panes.common(all);
  }

  /** Takes over the receivers of a feed at the same position. Both are at rest. */
  void absorb(Feed other, Panes common) {
    setPanes(common);
    other.receivers.forEach(receiver -> receiver.moveTo(this));
    receivers.addAll(other.receivers);
    other.receivers.clear();
  }

  /** Makes its next slice end where another feed stands. It is at rest. */
  void chase(long target) {
    if (isLive() && chases < MAX_CHASES) {
      chases++;
      closeTap();
      goal = target;
    }
  }

  /** The origin has a new epoch, and its readings before a position are as they were. */
  void onEpoch(long agreedUpTo) {
    closeTap();
    if (begun != null && position + begun.getLength() > agreedUpTo) {
      begun = null;
      groupsHad = 0;
      receivers.forEach(Receiver::abandonSlice);
    }
    goal = goal > agreedUpTo ? end : goal;
  }

  private void setPanes(Panes next) {
    if (!next.equals(panes)) {
      closeTap();
      panes = next;
    }
  }

  void closeTap() {
    if (tap != null) {
      tap.close();
      tap = null;
    }
  }

  /** Asks for whatever is next. */
  void review(Origin origin) {
    Site nextHop = exchange.nextHop(origin.site());
    if (nextHop == null || (isAtRest() && tap != null && tap.server != nextHop)) {
      closeTap();
    }
    long waitMillis = retryAtMillis - Math.min(retryAtMillis, Clocks.steadyMillis(context));
    if (nextHop == null) {
      return;
    } else if (tap != null && tap.isAsked()) {
      if (isAtRest() && tap.hasAnswered()) {
        tap.hurry(ripeWish());
      }
    } else if (waitMillis > 0) {
      alarm.within(waitMillis);
    } else if (receivers.stream().allMatch(Receiver::isReady)) {
      narrow();
      ask(origin, isAtRest() ? nextHop : origin.site());
    }
    if (served || end != ENDLESS) {
      List.copyOf(receivers).forEach(Receiver::onServed);
    }
  }

  private void narrow() {
    if (mayNarrow && begun == null) {
      mayNarrow = false;
      Panes.common(receivers.stream().map(receiver -> receiver.panes).toList())
          .filter(needed -> !needed.covers(panes))
          .ifPresent(this::setPanes);
    }
  }

  private void ask(Origin origin, Site opener) {
    PaneAsk.Builder ask = PaneAsk.newBuilder().setClock(Clocks.wallMillis(context));
    if (tap == null) {
      tap = new OpenTap(exchange, opener, !isAtRest());
      PaneAsk.Opening.Builder opening =
          ask.getOpeningBuilder()
              .setOrigin(origin.id())
              .setEpoch(origin.lineage().latest())
              .setQuery(panes.query(origin.stream()).sql())
              .setFrom(position)
              .setGroupsHad(groupsHad);
      if (tap.isBounded) {
        opening.setTo(begun == null ? goal : position + begun.getLength());
      }
    }
    tap.ask(ask, ripeWish(), this::onAnswer);
  }

  /** Returns the earliest clock that a receiver waits for, once that should have come by itself. */
  private long ripeWish() {
    long wish = receivers.stream().mapToLong(Receiver::wantedClock).min().orElse(Clocks.NEVER);
    if (wish == Clocks.ANY || wish == Clocks.NEVER) {
      return wish;
    }
    long nowMillis = Clocks.wallMillis(context);
    if (isLive()) {
      long sinceMillis = Clocks.steadyMillis(context) - clockHeardMillis;
      nowMillis = Math.max(nowMillis, clockMillis + sinceMillis);
    }
    if (nowMillis >= wish + HURRY_AFTER_MILLIS) {
      return wish;
    }
    alarm.within(wish + HURRY_AFTER_MILLIS - nowMillis);
    return Clocks.NEVER;
  }

  private void onAnswer(Optional<Packet> answer) {
    Routed routed = answer.map(Packet::routed).orElse(Routed.getDefaultInstance());
    if (routed.hasRefusal()) {
      tap = null;
      List.copyOf(receivers).forEach(receiver -> receiver.onRefused(routed.getRefusal()));
    } else if (!routed.hasPanePage() || routed.getPanePage().getForgotten()) {
      closeTap();
      retryAtMillis = Clocks.steadyMillis(context) + RETRY_MILLIS;
    } else {
      served = true;
      onPage(routed.getPanePage(), answer.orElseThrow());
    }
    wake();
  }

  private void onPage(PanePage page, Packet packet) {
    Relay relay = exchange.relay(channel.origin());
    Link link = exchange.topology.linkToward(packet.routed().getFrom());
    if (page.hasStoredBytesPerThousand() && link != null) {
      relay.setStoredBytesPerThousand(page.getStoredBytesPerThousand());
    }
    meter.addBytes(link, packet.wireBytes());
    for (Batch groups : attribute(packet.batches())) {
      receivers.forEach(receiver -> receiver.onPage(groups, panes));
      groupsHad += groups.size();
      meter.addReadings(link, relay, 0, groups.size());
    }
    PanePage first = begun == null ? page : begun;
    begun = page.hasLoss() ? first.toBuilder().setLoss(page.getLoss()).build() : first;
    if (!page.getMore()) {
      meter.addReadings(link, relay, begun.getLength(), 0);
      endSlice(begun);
    }
  }

  /** An edge's groups count only as its own. */
  private List<Batch> attribute(List<Batch> pages) {
    Origin origin = channel.origin();
    if (pages.isEmpty() || !origin.site().isEdge()) {
      return pages;
    }
    Attribution site = new Attribution(exchange.relay(origin).provenance());
    return site.mayHold(panes.where())
        ? pages.stream().map(page -> panes.layout().attribute(page, site)).toList()
        : List.of();
  }

  private void endSlice(PanePage slice) {
    begun = null;
    groupsHad = 0;
    position += slice.getLength();

    goal = end;
    if (tap != null && tap.isBounded) {
      // It has closed itself.
      tap = null;
    }
    if (slice.hasClock()) {
      clockMillis = slice.getClock();
      clockHeardMillis = Clocks.steadyMillis(context);
      chases = 0;
    } else if (slice.getLength() == 0) {
      return;
    }
    for (Receiver receiver : receivers) {
      receiver.onSliceEnd(
          position,
          slice.hasClock() ? slice.getClock() : Clocks.UNKNOWN,
          slice.hasLoss() ? slice.getLoss() : null);
    }
  }
}

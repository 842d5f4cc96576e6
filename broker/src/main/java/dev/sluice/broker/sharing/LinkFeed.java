package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.link.Link;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.proto.wire.ChangeFlow;
import dev.sluice.proto.wire.CloseFlow;
import dev.sluice.proto.wire.Credit;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a flow. It outlives its link: after an outage or a reroute it opens a new
 * flow from where the old one stopped, so all its readers resume as one.
 */
final class LinkFeed extends Feed {
  private static final int MAX_NAMED_SHARERS = 8;
  private static final Duration REOPEN_DELAY = Duration.ofMillis(250);
  private static final int MAX_NOTES = 8;

  /** The flow that supplies the feed. Its cover's version 0 is the feed's {@code firstVersion}. */
  private record Opened(Neighbour neighbour, int number, int firstVersion) {}

  private final Sharing sharing;
  private final Narrowing narrowing;
  private final Overtaking overtaking;
  private final Set<String> notes = new LinkedHashSet<>();
  private final Meter meter = new Meter();
  private final Chore reopen;
  private Cover cover;
  private @Nullable Opened opened;
  private boolean resting;
  private long upstreamEpoch;
  private long surplus;
  private long backlog;

  LinkFeed(Relay relay, Sharing sharing, long from, long end, boolean alone) {
    super(relay, from, end, alone);
    this.sharing = sharing;
    this.cover = sharing.newCover(end == Reader.ENDLESS ? 0 : end - from);
    this.narrowing = new Narrowing(this);
    this.overtaking = new Overtaking(this);
    this.reopen =
        new Chore(
            relay.context().loop(),
            () -> {
              resting = false;
              relay.wake();
            });
  }

  // As at the head of a local log: the collector would pause to copy what is close by anyway.
  @Override
  boolean cachesForNewcomers() {
    return opened == null || !opened.neighbour.link().isInProcess();
  }

  @Override
  long backlog() {
    return backlog;
  }

  @Override
  Collection<String> notes() {
    return notes;
  }

  Cover cover() {
    return cover;
  }

  @Override
  boolean covers(Reader reader) {
    return covers(reader.demands());
  }

  boolean covers(List<Demand> demands) {
    return demands.stream().allMatch(cover::covers);
  }

  @Override
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    List<Demand> demands = added != null ? added : reader.demands();
    narrowing.onArrival(demands);
    return tell(cover.widen(demands), false);
  }

  /** Replaces the cover with one that still serves every seat. */
  void narrowTo(Cover tight) {
    if (tell(cover.narrowTo(tight), true)) {
      nextVersion();
    }
  }

  private boolean tell(Change change, boolean narrows) {
    if (opened != null && !change.isEmpty()) {
      send(
          opened,
          Frame.newBuilder()
              .setChangeFlow(
                  ChangeFlow.newBuilder()
                      .setFlow(opened.number)
                      .setNarrows(narrows)
                      .setCover(CoverChanges.toWire(change))));
    }
    return !change.isEmpty();
  }

  @Override
  void onDeparture(List<Demand> demands, boolean mayReturn) {
    if (!isClosed()) {
      narrowing.onDeparture(demands, mayReturn && isLive());
    }
  }

  @Override
  boolean lingers() {
    return narrowing.expectsReturns();
  }

  @Override
  void supply() {
    Link link = sharing.topology().linkToward(relay.origin().site().id());
    if (opened != null && opened.neighbour.link() != link) {
      hangUp();
    }
    if (opened == null && link != null && !resting && position() < end) {
      open(sharing.neighbour(link));
    }
  }

  private void open(Neighbour neighbour) {
    // A new flow numbers its terms afresh.
    Cover renumbered = cover.fresh();
    Change whole = renumbered.takeOver(cover);
    cover = renumbered;
    notes.clear();
    upstreamEpoch = relay.origin().lineage().latest();
    opened = new Opened(neighbour, neighbour.register(this), version());
    OpenFlow.Builder open =
        OpenFlow.newBuilder()
            .setFlow(opened.number)
            .setOrigin(relay.origin().id())
            .setEpoch(upstreamEpoch)
            .setFrom(position())
            .setCover(CoverChanges.toWire(whole))
            .setAlone(alone);
    if (end != Reader.ENDLESS) {
      open.setTo(end);
    }
    send(opened, Frame.newBuilder().setOpenFlow(open));
  }

  void onSlice(dev.sluice.proto.wire.Slice wire, Batch batch, int wireBytes) {
    Opened flow = opened;
    long to = position() + wire.getLength();
    if (flow == null) {
      return;
    }
    int version = flow.firstVersion + wire.getVersion();
    if (to < position() || to > end || version < 0 || version > version()) {
      throw new IllegalArgumentException("a slice outside its flow");
    }
    upstreamEpoch = wire.hasEpoch() ? wire.getEpoch() : upstreamEpoch;
    if (to > relay.origin().lineage().endOf(upstreamEpoch)) {
      // It speaks of a branch of the log that is gone, and has yet to hear so.
      hangUp();
      relay.wake();
      return;
    }
    relay.onHeard(to + wire.getBacklog());
    if (wire.hasStoredBytesPerThousand()) {
      relay.setStoredBytesPerThousand(wire.getStoredBytesPerThousand());
    }
    Link link = flow.neighbour.link();
    meter.addReadings(link, relay, wire.getLength(), batch.size());
    meter.addBytes(link, wireBytes);
    link.countReceived(batch.size());
    Slice slice =
        new Slice(
            position(),
            to,
            version,
            batch.withProvenance(relay.provenance()),
            wire.hasLost() ? wire.getLost() : null);
    boolean wantsCredit = wire.getCredit();
    slice.track(() -> onPassed(slice, flow, wantsCredit));
    backlog = wire.getBacklog();
    receive(slice, !wire.getBehind());
    overtaking.watch();
    if (wire.hasNote() && notes.size() < MAX_NOTES && notes.add(wire.getNote())) {
      seats.forEach(seat -> seat.reader.onNote(wire.getNote()));
    }
    if (to == end) {
      forgetFlow();
    }
  }

  private void onPassed(Slice slice, Opened flow, boolean wantsCredit) {
    surplus += slice.untakenCount();
    narrowing.onSurplus(surplus);
    if (wantsCredit && flow.equals(opened)) {
      send(flow, Frame.newBuilder().setCredit(Credit.newBuilder().setWindow(flow.number)));
    }
  }

  /** The link has gone, or upstream has ended the flow. */
  void onFlowLost(boolean linkIsUp) {
    forgetFlow();
    onSupplyLost();
    if (linkIsUp) {
      resting = true;
      reopen.after(REOPEN_DELAY);
    }
    relay.wake();
  }

  @Override
  void close() {
    hangUp();
    super.close();
  }

  private void hangUp() {
    if (opened != null) {
      send(opened, Frame.newBuilder().setCloseFlow(CloseFlow.newBuilder().setFlow(opened.number)));
      forgetFlow();
      onSupplyLost();
    }
  }

  private void forgetFlow() {
    if (opened != null) {
      opened.neighbour.unregister(opened.number);
      opened = null;
    }
  }

  private static void send(Opened flow, Frame.Builder frame) {
    flow.neighbour.link().send(frame);
  }

  Status.Flow.Builder report() {
    List<String> onward =
        seats.stream()
            .map(seat -> seat.reader)
            .filter(Flow.class::isInstance)
            .map(reader -> ((Flow) reader).destination())
            .toList();
    return meter
        .report(relay, cover, position(), end)
        .setSubscribers(seats.stream().mapToInt(seat -> seat.reader.queryCount()).sum())
        .addAllSubscriberIds(
            seats.stream()
                .flatMap(seat -> seat.reader.subscriptionIds())
                .limit(MAX_NAMED_SHARERS)
                .toList())
        .setOnwardFlows(onward.size())
        .addAllOnwardTo(onward.stream().limit(MAX_NAMED_SHARERS).toList())
        .setSurplusReadings(surplus);
  }
}

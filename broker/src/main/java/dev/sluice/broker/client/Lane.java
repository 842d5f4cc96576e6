package dev.sluice.broker.client;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Window;
import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.broker.sharing.Slice;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Delivery;
import dev.sluice.proto.wire.Frame;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One origin's readings on one connection, filtered exactly, for the parts that stand at the same
 * position. Each part opens a lane of its own, and lanes merge when they draw level.
 */
final class Lane extends Reader {
  private static final Duration PROGRESS_DELAY = Duration.ofMillis(100);

  /** The matcher's scratch space. */
  @Nullable Hits gathering;

  private final Session session;
  private final Clients clients;
  private final StreamQueries streamQueries;
  private final int number;
  private final Window window;
  private final int windowNumber;
  private final boolean mayMerge;
  private final Set<Part> parts = new LinkedHashSet<>();
  private final Chore progress;
  private Lineage lineage;
  private long sentPosition;
  private long changedAfterPass;
  private int queryCount;
  private boolean served;

  /** It has been divided, and merges with no other until it has reached the head. */
  private boolean apart;

  private Lane(Relay relay, Part part, long from, long end) {
    super(relay, from, end);
    this.session = part.subscription().session;
    this.clients = session.clients;
    this.streamQueries = part.streamQueries();
    this.number = session.nextLaneNumber();
    this.window = part.subscription().window();
    this.windowNumber = part.subscription().windowNumber();
    this.mayMerge = !part.isOneTime() && windowNumber == Session.SHARED_WINDOW;
    this.progress = new Chore(clients.context.loop(), this::sendProgress);
    this.lineage = relay.origin().lineage();
    add(part);
  }

  static Lane open(Relay relay, Part part, long from, long end) {
    Lane lane = new Lane(relay, part, from, end);
    lane.announce(lane.state().addSubscriptions(part.subscription().number));
    relay.add(lane);
    return lane;
  }

  StreamQueries streamQueries() {
    return streamQueries;
  }

  /** Returns its query, if it has just one. */
  @Nullable OpenQuery onlyQuery() {
    return queryCount == 1 ? parts.iterator().next().queries().get(0) : null;
  }

  long changedAfterPass() {
    return changedAfterPass;
  }

  /** Returns whether the origin is known to be sending what the lane wants. */
  boolean isServed() {
    return served;
  }

  /** Lets a part go. The last one ends the lane. */
  void leave(Part part) {
    if (parts.size() == 1) {
      sendProgress();
      relay().remove(this, !part.isOneTime());
      session.forget(this);
    } else {
      relay().narrow(this, part.demands(), true);
    }
    parts.remove(part);
    onQueriesChanged(-part.queries().size());
  }

  private void add(Part part) {
    parts.add(part);
    onQueriesChanged(part.queries().size());
  }

  private void onQueriesChanged(int difference) {
    queryCount += difference;
    changedAfterPass = clients.matcher.latestPass();
  }

  @Override
  protected List<Demand> demands() {
    List<Demand> all = new ArrayList<>();
    parts.forEach(part -> all.addAll(part.demands()));
    return all;
  }

  @Override
  protected List<Demand> exactDemands() {
    return parts.stream()
        .flatMap(part -> part.queries().stream())
        .map(query -> query.item().demand())
        .toList();
  }

  @Override
  protected FieldSet fields() {
    return FieldSet.NONE.union(parts.stream().map(Part::fields).toList());
  }

  @Override
  protected int queryCount() {
    return queryCount;
  }

  @Override
  protected Stream<Long> subscriptionIds() {
    return parts.stream().map(part -> part.subscription().id);
  }

  @Override
  protected boolean isReady() {
    return window.isOpen(wake())
        && session.connection.hasRoom(wake(), relay().isNearHead(position()));
  }

  @Override
  protected void stopWaiting() {
    window.stopWaiting(wake());
    session.connection.stopWaiting(wake());
  }

  @Override
  protected void take(Slice slice, long upTo, int revision) {
    int fromRow = slice.rowAt(position());
    int toRow = slice.rowAt(upTo);
    if (slice.lost() != null) {
      reportLoss(upTo, slice.lost());
    }
    if (fromRow == toRow) {
      advanceTo(upTo);
    } else {
      Matcher.Result result = clients.matcher.match(this, slice, fromRow, toRow);
      Rows rows =
          new Rows(slice, result.hits(), fromRow, result.toRow(), session.nextDeliverySerial());
      if (rows.weight() > Rows.MAX_BYTES) {

        rows.subscriptions().forEach(subscription -> subscription.fail(Rows.TOO_LARGE));
        return;
      }
      advanceTo(rows.toRow() == toRow ? upTo : slice.positionOf(rows.toRow()));
      if (rows.count() > 0) {
        send(rows);
      }
    }
    if (sentPosition != position()) {
      progress.after(PROGRESS_DELAY);
    }
    onWaiting(revision);
  }

  private void send(Rows rows) {
    Delivery.Builder delivery = Delivery.newBuilder().setLane(number).setPosition(position());
    rows.describe(delivery);
    if (window.spend(rows.weight() + (long) Integer.BYTES * delivery.getMatchesCount())) {
      delivery.setCredit(windowNumber);
    }
    sentPosition = position();
    session.connection.send(
        new Message(Frame.newBuilder().setDelivery(delivery).build(), rows.batches()), bytes -> {});
    clients.context.count(Counter.READINGS_DELIVERED, rows.count());
  }

  private void sendProgress() {
    if (sentPosition != position() && !parts.isEmpty()) {
      sentPosition = position();
      session.connection.send(
          Frame.newBuilder()
              .setDelivery(Delivery.newBuilder().setLane(number).setPosition(sentPosition)));
    }
  }

  private void reportLoss(long upTo, String reason) {
    Origin origin = relay().origin();
    String text =
        "readings %d to %d of '%s' at '%s' are gone: %s"
            .formatted(position(), upTo - 1, origin.stream(), origin.site().name(), reason);
    parts.forEach(part -> part.subscription().notice(text, true));
  }

  @Override
  protected void onWaiting(int revision) {
    if (!served) {
      served = true;
      parts.forEach(part -> part.subscription().review(part));
    }
    apart &= position() < relay().head();
    Lane other = mayMerge && !apart ? session.swapLatest(this) : null;
    if (other != null && other != this) {
      boolean larger = parts.size() > other.parts.size();
      (larger ? this : other).tryToAbsorb(larger ? other : this);
    }
  }

  @Override
  protected void divide() {
    sendProgress();
    for (Part part : parts.stream().skip(1).toList()) {
      Lane own = open(relay(), part, position(), end());
      own.served = served;
      own.apart = true;
      apart = true;
      session.forget(this);
      leave(part);
      part.follow(own);
    }
  }

  @Override
  protected void onNote(String text) {
    parts.forEach(part -> part.subscription().notice(text, false));
  }

  private void tryToAbsorb(Lane other) {
    if (relay().absorb(this, other)) {
      for (Part part : other.parts) {
        add(part);
        part.follow(this);
      }
      other.parts.clear();
      session.swapLatest(this);
      announce(state().addAbsorbed(other.number));
    }
  }

  @Override
  protected void onEnded() {
    sendProgress();
    dissolve().forEach(part -> part.onLaneEnded(this));
  }

  @Override
  protected void onNewEpoch() {
    lineage = relay().origin().lineage();
    announce(state());
  }

  @Override
  protected void onDiverged() {
    sendProgress();
    dissolve().forEach(part -> part.onLaneDiverged(this, lineage));
  }

  private List<Part> dissolve() {
    List<Part> former = List.copyOf(parts);
    parts.clear();
    session.forget(this);
    return former;
  }

  private dev.sluice.proto.wire.Lane.Builder state() {
    return dev.sluice.proto.wire.Lane.newBuilder()
        .setLane(number)
        .setStream(relay().origin().stream())
        .setOrigin(relay().origin().id())
        .addAllEpochs(lineage.epochs())
        .setPosition(position());
  }

  private void announce(dev.sluice.proto.wire.Lane.Builder state) {
    sentPosition = position();
    session.connection.send(Frame.newBuilder().setLane(state));
  }
}

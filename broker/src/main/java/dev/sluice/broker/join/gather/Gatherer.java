package dev.sluice.broker.join.gather;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.pair.Tally;
import dev.sluice.broker.join.site.Asker;
import dev.sluice.broker.join.site.JoinLimits;
import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.join.vector.Keying;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Origin;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Brings to this broker the readings that a join may pair, for all subscribers who ask for the
 * same. It only ever answers demand, and all that it holds can be had again. Used on the loop.
 */
public final class Gatherer {
  /** The vectors under way at once stand for no more than this many steps' keys. */
  private static final int STEPS_UNDER_WAY = 8;

  /** A round of no more than this share of a step need not wait for room. */
  private static final int SMALL_ROUNDS_PER_STEP = 512;

  /** What a round with vectors spends on messages alone. */
  private static final int ROUND_BYTES = 4 * Costs.ASKING_BYTES;

  /** Someone who waits on a gatherer. */
  public interface Listener {
    /** Something may have become possible. */
    void onChange();

    /** It can do no more. */
    void onFailure(String reason);
  }

  private record Pairing(Share left, Share right) {}

  final Services services;
  final Memory memory;
  final JoinOptions options;
  final JoinLimits limits;
  final Asker asker;
  final Strand strand;
  final Tally tally = new Tally();
  final int reach;
  private final SideSpec left;
  private final SideSpec right;
  private final Map<Long, Share> leftShares = new LinkedHashMap<>();

  /** In a self-join whose sides ask for the same, the two are one, and a reading travels once. */
  private final Map<Long, Share> rightShares;

  private final Map<Pairing, Meeting> meetings = new HashMap<>();

  /** Those whose holdings the strand has yet to free. */
  private final List<Share> dropped = new ArrayList<>();

  private final List<Listener> listeners = new ArrayList<>();
  private final Chore change;
  private final Chore laterChange;
  private final Status.Join.Builder report =
      Status.Join.newBuilder().setMethod(Method.TRADITIONAL.label());
  private long keysUnderWay;
  private int routeChanges;
  private boolean shipsNothing;
  private boolean hasFailed;

  /** Makes one that has asked for nothing yet. */
  public Gatherer(
      Services services, Memory memory, JoinOptions options, SideSpec left, SideSpec right) {
    this.services = services;
    this.memory = memory;
    this.options = options;
    this.limits = JoinLimits.of(services.context().limits());
    this.left = left;
    this.right = right;
    this.rightShares = left.equals(right) ? leftShares : new LinkedHashMap<>();
    this.reach = Keying.reach(left.withinNanos());
    this.asker = new Asker(services, this::fail);
    this.strand =
        new Strand(services.context(), e -> fail("the join cannot go on: " + e.getMessage()));
    this.change =
        new Chore(
            services.context().loop(), () -> List.copyOf(listeners).forEach(Listener::onChange));
    this.laterChange = new Chore(services.context().loop(), change::soon);
  }

  /** Returns those who wait on it, to add to or remove from. */
  public List<Listener> listeners() {
    return listeners;
  }

  /** Returns the strand on which its holdings may be read. */
  public Strand strand() {
    return strand;
  }

  public JoinLimits limits() {
    return limits;
  }

  public boolean hasFailed() {
    return hasFailed;
  }

  /**
   * Returns an origin's share of a side. Once its log has branched or mostly expired, that is a new
   * one.
   */
  public Share share(boolean isRight, Origin origin) {
    return (isRight ? rightShares : leftShares)
        .computeIfAbsent(origin.id(), id -> new Share(this, isRight ? right : left, origin));
  }

  /** Returns the meeting of a left share and a right one. */
  public Meeting meeting(Share leftShare, Share rightShare) {
    return meetings.computeIfAbsent(
        new Pairing(leftShare, rightShare), key -> new Meeting(this, leftShare, rightShare));
  }

  /** Takes a new epoch of an origin, and drops all that it held of one that has branched. */
  public void onOrigin(Origin origin) {
    for (Map<Long, Share> shares : List.of(leftShares, rightShares)) {
      Share share = shares.get(origin.id());
      if (share != null && !share.origin().equals(origin) && !share.follow(origin)) {
        drop(share);
      }
    }
    onChange();
  }

  /** Forgets a share and all that came for it. Whoever needs it next begins another. */
  void drop(Share share) {
    leftShares.values().remove(share);
    rightShares.values().remove(share);
    meetings.keySet().removeIf(key -> key.left == share || key.right == share);
    share.close();
    dropped.add(share);
    strand.submit(
        () -> {
          share.holdings().close();
          return share;
        },
        dropped::remove);
  }

  /** Takes up whatever waited for a site. */
  public void onRoutesChanged() {
    routeChanges++;
    shares().forEach(Share::onRoutesChanged);
    onChange();
  }

  private List<Share> shares() {
    return Stream.concat(leftShares.values().stream(), rightShares.values().stream())
        .distinct()
        .toList();
  }

  /** Describes its work so far. */
  public Status.Join.Builder report() {
    return report
        .clone()
        .setSubscribers(listeners.size())
        .setVectorBytes(asker.vectorBytes())
        .setRowBytes(asker.rowBytes())
        .setOtherBytes(asker.otherBytes())
        .setReadings(tally.readings())
        .setFalsePositives(tally.falsePositives());
  }

  /** Ends its sessions, and frees all that it holds. */
  public void close() {
    services.context().count(Counter.JOIN_VECTOR_BYTES, asker.vectorBytes());
    services.context().count(Counter.JOIN_ROW_BYTES, asker.rowBytes());
    services.context().count(Counter.JOIN_FALSE_POSITIVES, tally.falsePositives());
    listeners.clear();
    List<Share> all = Stream.concat(shares().stream(), dropped.stream()).toList();
    all.forEach(Share::close);
    strand.close(() -> all.forEach(share -> share.holdings().close()));
  }

  int origins(boolean isRight) {
    return Math.max(1, (isRight ? rightShares : leftShares).size());
  }

  int routeChanges() {
    return routeChanges;
  }

  /** Returns the size up to which new readings cost less than the rounds that would sift them. */
  long bytesWorthShipping(SideSpec side) {
    if (shipsNothing) {
      return 0;
    }
    return switch (options.method()) {
      case AUTO -> (long) ROUND_BYTES * origins(side.equals(left));
      case TRADITIONAL -> Long.MAX_VALUE;
      case PARENT, DIRECT -> 0;
    };
  }

  /** From now on a survey brings no readings, however few. */
  void shipNothing() {
    shipsNothing = true;
  }

  /** Returns whether a round with so many keys may start. If so, it must be released. */
  boolean admit(long keys) {
    boolean fits =
        keysUnderWay < (long) STEPS_UNDER_WAY * limits.stepRows()
            || keys <= limits.stepRows() / SMALL_ROUNDS_PER_STEP;
    keysUnderWay += fits ? keys : 0;
    return fits;
  }

  void release(long keys) {
    keysUnderWay -= keys;
    onChange();
  }

  void onRound(Method method, Share starter) {
    String name = method.label();
    report.setMethod(name).putRounds(name, report.getRoundsOrDefault(name, 0) + 1);
    report.setStarter(
        method == Method.TRADITIONAL
            ? ""
            : starter.origin().stream() + "@" + starter.origin().site().name());
  }

  void onChange() {
    change.soon();
  }

  void changeAfter(Duration delay) {
    laterChange.after(delay);
  }

  void fail(String reason) {
    hasFailed = true;
    List.copyOf(listeners).forEach(listener -> listener.onFailure(reason));
  }
}

package dev.sluice.broker.window;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.proto.wire.WindowState;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a subscriber has been sent: the operator's part of its cursor, as in {@link WindowState}. It
 * holds no group, and its size depends on the number of origins alone.
 */
final class Ledger {
  /** The position of an origin at which the subscription has no start yet. */
  static final long UNPLACED = -1;

  private static final int VERSION = 1;

  /** One origin's part in the rows sent. */
  static final class Account {
    final String site;
    long position = UNPLACED;
    Ranges owed = Ranges.EMPTY;

    Account(String site) {
      this.site = site;
    }
  }

  final Map<Long, Account> accounts = new TreeMap<>();
  long closedBefore = Ranges.FIRST;
  boolean swept;
  long revision;
  Ranges doubtful = Ranges.EMPTY;
  long expiredBefore = Ranges.FIRST;
  WindowState.@Nullable Round round;

  private final Grid windows;

  // By origin, the windows whose history the round does without.
  private Map<Long, Ranges> lacking = Map.of();

  Ledger(Grid windows) {
    this.windows = windows;
  }

  /**
   * Reads a saved state, which is empty for a fresh subscription.
   *
   * @param edited whether another query saved it, perhaps one without windows
   * @throws IllegalArgumentException if it is this query's, but cannot be read
   */
  static Ledger read(ByteString saved, Grid windows, boolean edited) {
    Ledger ledger = new Ledger(windows);
    WindowState state;
    try {
      state = WindowState.parseFrom(saved);
    } catch (InvalidProtocolBufferException e) {
      state = WindowState.getDefaultInstance();
    }
    if (state.getVersion() == VERSION && state.getAdvance() > 0) {
      ledger.load(state);
      if (edited) {
        ledger.edit(state);
      }
    } else if (!saved.isEmpty() && !edited) {
      throw new IllegalArgumentException("it is damaged, or from another version of Sluice");
    }
    return ledger;
  }

  private void load(WindowState state) {
    for (WindowState.Origin saved : state.getOriginsList()) {
      Account account = account(saved.getId(), saved.getSite());
      account.position = saved.hasPosition() ? saved.getPosition() : UNPLACED;
      account.owed = Ranges.ofBounds(saved.getOwedList());
    }
    closedBefore = state.getClosedBefore();
    swept = state.getSwept();
    revision = state.getRevision();
    doubtful = Ranges.ofBounds(state.getDoubtfulList());
    expiredBefore = state.getExpiredBefore();
    round = state.hasRound() ? state.getRound() : null;
  }

  /** Goes on from where the earlier query stood, in this one's windows. */
  private void edit(WindowState state) {
    doubtAll();
    if (state.getSize() != windows.sizeMillis() || state.getAdvance() != windows.advanceMillis()) {
      Grid old = new Grid(state.getSize(), state.getAdvance(), 0);
      closedBefore = renumbered(closedBefore, old);
      expiredBefore = renumbered(expiredBefore, old);
      doubtful = Ranges.of(Ranges.FIRST, closedBefore);
      accounts.values().forEach(account -> account.owed = Ranges.EMPTY);
    }
  }

  private long renumbered(long window, Grid old) {
    return window == Ranges.FIRST ? window : windows.firstAt(old.startMillis(window));
  }

  Account account(long origin, String site) {
    return accounts.computeIfAbsent(origin, id -> new Account(site));
  }

  /** Enters a round, given the windows whose history each origin has not supplied. */
  void begin(WindowState.Round.Builder next, Map<Long, Ranges> lackingByOrigin) {
    lacking = lackingByOrigin;
    lacking.values().forEach(each -> doubt(each.before(closedBefore)));
    round = next.setPartial(!lacking.values().stream().allMatch(Ranges::isEmpty)).build();
    swept &= round.getLast() && !round.getPartial();
  }

  /** Returns what the round that has begun is to do. It depends on nothing that is not saved. */
  Round.Orders orders() {
    WindowState.Round begun = Objects.requireNonNull(round);
    long sentBefore = swept ? Ranges.NONE : closedBefore;
    Ranges whole = Ranges.of(sentBefore, begun.getClosedBefore());
    SortedMap<String, Long> missingSince = new TreeMap<>();
    for (WindowState.Round.Origin origin : begun.getOriginsList()) {
      Account account = account(origin.getId(), "");
      whole = whole.plus(account.owed.before(origin.getMissingSince()));
      missingSince.merge(account.site, origin.getMissingSince(), Math::min);
    }
    return new Round.Orders(
        sentBefore,
        begun.getClosedBefore(),
        whole.within(Ranges.ofBounds(begun.getWindowsList())),
        doubtful,
        revision + 1,
        new Rows.Marks(missingSince, expiredBefore));
  }

  /** Returns the origins that no window of the round that has begun lacks. */
  Set<Long> completeOrigins() {
    return Objects.requireNonNull(round).getOriginsList().stream()
        .filter(origin -> origin.getMissingSince() == Ranges.NONE)
        .map(WindowState.Round.Origin::getId)
        .collect(Collectors.toSet());
  }

  /**
   * Moves past the round that has begun.
   *
   * @param sent the windows that it sent rows of
   * @param firstOpen the first window that this broker's clock has not closed
   */
  void end(Ranges sent, boolean corrects, long firstOpen) {
    WindowState.Round ended = Objects.requireNonNull(round);
    round = null;
    revision += corrects ? 1 : 0;
    swept = ended.getLast() && !ended.getPartial();
    // A live query that takes over from a one-time one sends the open windows again as they close.
    closedBefore =
        Math.max(
            closedBefore,
            ended.getLast() ? Math.min(firstOpen, sent.end()) : ended.getClosedBefore());
    doubt(sent.since(closedBefore));
    for (WindowState.Round.Origin origin : ended.getOriginsList()) {
      Account account = account(origin.getId(), "");
      Ranges unknown = lacking.getOrDefault(origin.getId(), Ranges.EMPTY).before(closedBefore);
      doubt(unknown);
      account.position = origin.hasPosition() ? origin.getPosition() : account.position;
      account.owed =
          account
              .owed
              .since(Math.min(origin.getMissingSince(), ended.getClosedBefore()))
              .plus(sent.plus(unknown).since(origin.getMissingSince()))
              .rough();
    }
    lacking = Map.of();
  }

  void doubt(Ranges more) {
    doubtful = doubtful.plus(more).rough();
  }

  /** The rows sent so far can no longer be worked out from the logs. */
  void doubtAll() {
    abandonRound();
    doubt(Ranges.of(Ranges.FIRST, closedBefore));
    swept = false;
  }

  /** Gives up a round that has begun. Whatever it may have sent will be superseded. */
  void abandonRound() {
    if (round != null) {
      doubt(Ranges.ofBounds(round.getWindowsList()));
      revision++;
      round = null;
    }
  }

  /** Returns, by origin, the furthest position that the state refers to. */
  Map<Long, Long> positions() {
    Map<Long, Long> positions = new TreeMap<>();
    accounts.forEach((id, account) -> positions.put(id, account.position));
    if (round != null) {
      round.getOriginsList().stream()
          .filter(WindowState.Round.Origin::hasPosition)
          .forEach(origin -> positions.put(origin.getId(), origin.getPosition()));
    }
    positions.values().removeIf(position -> position == UNPLACED);
    return positions;
  }

  ByteString write() {
    WindowState.Builder state =
        WindowState.newBuilder()
            .setVersion(VERSION)
            .setSize(windows.sizeMillis())
            .setAdvance(windows.advanceMillis())
            .setClosedBefore(closedBefore)
            .setSwept(swept)
            .setRevision(revision)
            .addAllDoubtful(doubtful.bounds())
            .setExpiredBefore(expiredBefore);
    accounts.forEach(
        (id, account) -> {
          WindowState.Origin.Builder origin = state.addOriginsBuilder().setId(id);
          origin.setSite(account.site).addAllOwed(account.owed.bounds());
          if (account.position != UNPLACED) {
            origin.setPosition(account.position);
          }
        });
    if (round != null) {
      state.setRound(round);
    }
    return state.build().toByteString();
  }
}

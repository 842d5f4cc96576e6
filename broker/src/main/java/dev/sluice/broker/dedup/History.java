package dev.sluice.broker.dedup;

import dev.sluice.proto.wire.DedupCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The order in which a subscription's readings were judged, from which any broker can come to the
 * same verdicts. An origin is known here by its rank, which counts from 0 in order of appearance.
 *
 * <p>Order matters only where a reading was dropped for the sake of another origin's. So a new turn
 * joins its origin's last one, unless a reading in it was dropped for one that came in between:
 * what it kept is near no other kept reading, in any order, and what it dropped still follows its
 * reason. One origin, or many that never repeat each other, thus take one turn each for ever.
 *
 * <p>No bounded record can say which copy won in an endless run of races. Past {@value #MAX_TURNS}
 * turns, those are merged that are shortest for their age, and the history is <i>blurred</i>.
 */
final class History {
  static final int MAX_TURNS = 1024;

  /** The positions from {@code from} up to {@code to} of one origin. */
  record Turn(int rank, long from, long to) {
    long length() {
      return to - from;
    }
  }

  private static final class Origin {
    final long id;
    long start;
    long position;

    Origin(long id, long start) {
      this.id = id;
      this.start = start;
      this.position = start;
    }
  }

  private final List<Origin> origins = new ArrayList<>();
  private final List<Turn> turns = new ArrayList<>();
  private boolean blurred;

  /** Throws IllegalArgumentException for what {@link #write} did not write. */
  static History read(DedupCursor saved) {
    History history = new History();
    require(saved.getOriginsCount() <= Judge.MAX_ORIGINS);
    for (DedupCursor.Origin origin : saved.getOriginsList()) {
      require(origin.getStart() >= 0);
      history.origins.add(new Origin(origin.getId(), origin.getStart()));
    }
    require(saved.getTurnOriginsCount() == saved.getTurnLengthsCount());
    require(saved.getTurnOriginsCount() <= MAX_TURNS + saved.getOriginsCount());
    for (int i = 0; i < saved.getTurnOriginsCount(); i++) {
      int rank = saved.getTurnOrigins(i);
      require(rank >= 0 && rank < history.origins());
      long from = history.position(rank);
      long to = from + saved.getTurnLengths(i);
      require(to > from);
      history.turns.add(new Turn(rank, from, to));
      history.origins.get(rank).position = to;
    }
    history.blurred = saved.getBlurred();
    return history;
  }

  private static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException("its history is damaged");
    }
  }

  DedupCursor.Builder write() {
    DedupCursor.Builder saved = DedupCursor.newBuilder().setBlurred(blurred);
    origins.forEach(origin -> saved.addOriginsBuilder().setId(origin.id).setStart(origin.start));
    turns.forEach(turn -> saved.addTurnOrigins(turn.rank).addTurnLengths(turn.length()));
    return saved;
  }

  int origins() {
    return origins.size();
  }

  List<Turn> turns() {
    return List.copyOf(turns);
  }

  boolean isBlurred() {
    return blurred;
  }

  long id(int rank) {
    return origins.get(rank).id;
  }

  /** Returns the first position of an origin that has not been judged. */
  long position(int rank) {
    return origins.get(rank).position;
  }

  /**
   * Makes an origin stand where the cursor says, and returns its rank. That changes a known origin
   * only if its log has branched, or the cursor was another query's.
   */
  int place(long id, long start, long position) {
    int rank = 0;
    while (rank < origins.size() && id(rank) != id) {
      rank++;
    }
    if (rank == origins.size()) {
      origins.add(new Origin(id, start));
    }
    Origin origin = origins.get(rank);
    if (origin.start != start) {
      cutBack(rank, origin.start);
      origin.start = start;
      origin.position = start;
    }
    if (position < origin.position) {
      cutBack(rank, position);
    } else if (position > origin.position) {
      long[] none = new long[origins.size()];
      Arrays.fill(none, -1);
      add(rank, position, none);
    }
    return rank;
  }

  private void cutBack(int rank, long position) {
    turns.removeIf(turn -> turn.rank == rank && turn.from >= position);
    turns.replaceAll(
        turn -> turn.rank == rank ? new Turn(rank, turn.from, Math.min(turn.to, position)) : turn);
    origins.get(rank).position = position;
  }

  /**
   * Notes that an origin has been judged up to a position. Returns false if that blurred it.
   *
   * @param grounds as in {@link Judge.Verdicts}
   */
  boolean add(int rank, long to, long[] grounds) {
    Turn turn = new Turn(rank, position(rank), to);
    origins.get(rank).position = to;
    int last = turns.size() - 1;
    while (last >= 0 && turns.get(last).rank != rank && !isGround(turns.get(last), grounds)) {
      last--;
    }
    turns.add(turn);
    if (last >= 0 && turns.get(last).rank == rank) {
      merge(last, turns.size() - 1);
    } else if (turns.size() > MAX_TURNS + origins.size()) {
      blur();
      return false;
    }
    return true;
  }

  private static boolean isGround(Turn turn, long[] grounds) {
    return turn.rank < grounds.length && grounds[turn.rank] >= turn.from;
  }

  /** Merges the two turns of an origin that reorder the fewest positions, for how many follow. */
  private void blur() {
    long total = turns.stream().mapToLong(Turn::length).sum();
    int[] previous = new int[origins.size()];
    Arrays.fill(previous, -1);
    long[] lengthUpTo = new long[turns.size()];
    double least = Double.POSITIVE_INFINITY;
    int into = -1;
    int moved = -1;
    for (int i = 0; i < turns.size(); i++) {
      lengthUpTo[i] = (i == 0 ? 0 : lengthUpTo[i - 1]) + turns.get(i).length();
      int before = previous[turns.get(i).rank];
      previous[turns.get(i).rank] = i;
      if (before >= 0) {
        double harm = (lengthUpTo[i] - lengthUpTo[before]) / (1.0 + total - lengthUpTo[i]);
        if (harm < least) {
          least = harm;
          into = before;
          moved = i;
        }
      }
    }
    merge(into, moved);
    blurred = true;
  }

  private void merge(int into, int moved) {
    Turn later = turns.remove(moved);
    turns.set(into, new Turn(later.rank, turns.get(into).from, later.to));
  }
}

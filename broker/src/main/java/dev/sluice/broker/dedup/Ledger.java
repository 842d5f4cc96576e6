package dev.sluice.broker.dedup;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.broker.operator.Host;
import dev.sluice.proto.wire.DedupCursor;
import dev.sluice.readings.Batch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A subscription's part of its cursor: what has been judged, and which kept rows it is still owed.
 *
 * <p>Rows are named in a checkpoint before they are sent. So a subscriber that stops among them
 * gets exactly the rest, even from a broker that could not repeat the verdicts. Used on the loop.
 */
final class Ledger {
  private static final int FORMAT = 0x44445001;

  final History history;

  private final Host host;

  /** By rank. The rows that follow a checkpoint are the first entry's. */
  private final Map<Integer, long[]> debts = new LinkedHashMap<>();

  private Ledger(Host host, History history) {
    this.host = host;
    this.history = history;
  }

  /** Takes up a host's saved state. Throws IllegalArgumentException if it cannot be read. */
  static Ledger open(Host host) {
    DedupCursor saved = saved(host);
    Ledger ledger = new Ledger(host, History.read(saved));
    long had = host.takeRowsHad();
    for (DedupCursor.Debt debt : saved.getDebtsList()) {
      long[] positions = Rows.fromRuns(debt.getPositions());
      if (debt.getOrigin() < 0 || debt.getOrigin() >= ledger.history.origins() || had < 0) {
        throw new IllegalArgumentException("its list of rows is damaged");
      }
      int from = (int) Math.min(had, positions.length);
      ledger.owe(debt.getOrigin(), Arrays.copyOfRange(positions, from, positions.length));
      had = 0;
    }
    return ledger;
  }

  private static DedupCursor saved(Host host) {
    DedupCursor saved;
    try {
      saved = DedupCursor.parseFrom(host.savedState());
    } catch (InvalidProtocolBufferException e) {
      saved = DedupCursor.getDefaultInstance();
    }
    if (saved.getFormat() == FORMAT) {
      return saved;
    } else if (host.savedState().isEmpty() || host.isEdited()) {
      return DedupCursor.getDefaultInstance();
    }
    throw new IllegalArgumentException("it is damaged, or from a newer version of Sluice");
  }

  /** As {@link History#place}. Rows beyond the position are no longer owed. */
  int place(long id, long start, long position) {
    int rank = history.place(id, start, position);
    owe(rank, Arrays.stream(owed(rank)).filter(at -> at >= start && at < position).toArray());
    return rank;
  }

  long[] owed(int rank) {
    return debts.getOrDefault(rank, Rows.NO_POSITIONS);
  }

  /** Replaces what is owed of an origin. */
  void owe(int rank, long[] positions) {
    if (positions.length == 0) {
      debts.remove(rank);
    } else {
      debts.put(rank, positions);
    }
  }

  /** Sends all that is owed of an origin. */
  void pay(int rank, Batch rows) {
    long[] owed = owed(rank);
    Map<Integer, long[]> others = new LinkedHashMap<>(debts);
    debts.clear();
    owe(rank, owed);
    debts.putAll(others);
    checkpoint();
    host.select(rows);
    debts.remove(rank);
    checkpoint();
  }

  void checkpoint() {
    DedupCursor.Builder state = history.write().setFormat(FORMAT);
    debts.forEach(
        (rank, owed) -> state.addDebtsBuilder().setOrigin(rank).setPositions(Rows.toRuns(owed)));
    Map<Long, Long> positions = new HashMap<>();
    for (int rank = 0; rank < history.origins(); rank++) {
      positions.put(history.id(rank), history.position(rank));
    }
    host.checkpoint(positions, state.build().toByteString());
  }
}

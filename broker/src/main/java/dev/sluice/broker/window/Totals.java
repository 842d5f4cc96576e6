package dev.sluice.broker.window;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Table;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An operator's groups, as of its ledger, and the running of rounds on them. Used on the loop. */
final class Totals {
  /** Of groups in memory. It makes a few thousand rows. */
  private static final long MAX_PAGE_BYTES = 1 << 20;

  /** Disk that closed windows may take, as a multiple of the broker's memory for groups. */
  private static final int DISK_PER_MEMORY = 32;

  private final Workbench bench;
  private final Rows rows;
  private final Table totals;
  private final Table changes;
  private long diskBytes;
  private long keptDiskBytes;

  // The round in hand.
  private @Nullable Round round;
  private BiConsumer<Ranges, Boolean> onDone = (windows, corrects) -> {};
  private Ranges closed = Ranges.EMPTY;
  private Ranges sent = Ranges.EMPTY;
  private boolean corrects;
  private boolean working;

  Totals(Workbench bench, Rows rows) {
    this.bench = bench;
    this.rows = rows;
    this.totals = bench.tables().newTable();
    this.changes = bench.tables().newTable();
  }

  boolean isBusy() {
    return working || round != null;
  }

  /**
   * Begins to send the rows that some origins' news makes. When the last has gone, {@code done} is
   * told their windows, and whether any was a correction.
   */
  void begin(Round.Orders orders, Collection<Inflow> inflows, BiConsumer<Ranges, Boolean> done) {
    inflows.forEach(inflow -> inflow.drain(totals, changes));
    onDone = done;
    closed = Ranges.ALL.before(orders.closedBefore());
    sent = Ranges.EMPTY;
    corrects = false;
    working = true;
    bench
        .strand()
        .submit(
            () -> new Round(orders, bench.panes().layout(), rows, totals, changes),
            made -> {
              round = made;
              working = false;
              proceed();
            });
  }

  /** Sends more of the round's rows, if the subscriber has room. */
  void proceed() {
    Round running = round;
    if (running != null && !working && bench.host().isReady()) {
      working = true;
      long bytes = Math.min(MAX_PAGE_BYTES, bench.context().limits().windowBytes() / 4);
      bench.strand().submit(() -> running.next(bytes), this::onPage);
    }
  }

  private void onPage(Round.Page page) {
    working = false;
    if (page.rows().outputs().size() > 0) {
      bench.host().emit(page.rows().fields(), page.rows().outputs());
    }
    sent = sent.plus(page.windows()).rough();
    corrects |= page.corrects();
    if (page.more()) {
      proceed();
      return;
    }
    round = null;
    Ranges sentByNow = closed;
    bench
        .strand()
        .submit(
            () -> {
              totals.shelve(sentByNow.minus(changes.panes()));
              totals.absorb(changes);
              return totals.diskBytes();
            },
            bytes -> diskBytes = bytes);
    onDone.accept(sent, corrects);
  }

  /** Drops the windows before one if they take too much disk. A late reading fetches them again. */
  void trim(long closedBefore, Collection<Inflow> inflows) {
    long ceiling = DISK_PER_MEMORY * bench.context().limits().stateBytes();
    if (diskBytes > Math.max(ceiling, 2 * keptDiskBytes)
        && inflows.stream().allMatch(inflow -> inflow.canForget(closedBefore))) {
      inflows.forEach(inflow -> inflow.forget(closedBefore));
      bench.context().count(Counter.WINDOW_HISTORY_DROPS);
      working = true;
      bench
          .strand()
          .submit(
              () -> {
                totals.dropBefore(closedBefore);
                return totals.diskBytes();
              },
              bytes -> {
                diskBytes = bytes;
                keptDiskBytes = bytes;
                working = false;
                bench.host().review();
              });
    }
  }
}

package dev.sluice.broker.join.site;

import dev.sluice.broker.join.site.Selector.Indexed;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Scan;
import dev.sluice.readings.Batch;
import java.util.function.BiConsumer;

/**
 * Feeds a range of the log to a session's index, until it has so many rows. If the range is
 * endless, it stops at the head once it has any.
 */
final class Indexing implements Scan.Sink {
  private final Session session;
  private final Selector selector;
  private final long from;
  private final long maxRows;
  private final BiConsumer<Range, Indexed> done;
  private final Scan scan;
  private long to;
  private long reached;
  private Indexed indexed = Indexed.NONE;
  private boolean busy;
  private boolean stopped;

  /** Starts on a range that is not empty. */
  Indexing(
      Session session,
      Selector selector,
      Range range,
      long maxRows,
      BiConsumer<Range, Indexed> done) {
    this.session = session;
    this.selector = selector;
    this.from = range.from();
    this.to = range.to();
    this.reached = from;
    this.maxRows = maxRows;
    this.done = done;
    // The rest of the filter runs on the strand, where a costly one holds up nobody else.
    this.scan = Scan.open(session.relay, from, to, selector.topics, selector.read, this);
  }

  void stop() {
    stopped = true;
    scan.close();
  }

  /** If it is waiting for a first reading, it ends where it stands. */
  void stopWaiting() {
    if (to == Reader.ENDLESS && !stopped) {
      to = reached;
      finishIfDone();
    }
  }

  @Override
  public boolean isReady() {
    return !busy;
  }

  @Override
  public void onReadings(Batch readings, long upTo) {
    busy = true;
    reached = upTo;
    session.strand.submit(() -> selector.index(readings), this::onIndexed);
  }

  private void onIndexed(Indexed more) {
    busy = false;
    indexed = indexed.plus(more);
    session.indexed.add(new Range(from, reached));
    if (to == Reader.ENDLESS && indexed.rows() > 0) {
      to = session.relay.head();
    }
    finishIfDone();
  }

  private void finishIfDone() {
    if (stopped || busy) {
      return;
    } else if (reached >= to || indexed.rows() >= maxRows) {
      stop();
      done.accept(new Range(from, reached), indexed);
    } else {
      scan.resume();
    }
  }

  @Override
  public void onLost(long lostFrom, long lostTo, String reason) {
    session.onLost(new Range(lostFrom, lostTo), reason);
  }

  @Override
  public void onEnded() {
    // The last readings are still on the strand.
  }

  @Override
  public void onDiverged() {
    session.close();
  }
}

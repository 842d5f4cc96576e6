package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.payload.Interest;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of a local feed's cover that says what to read out of raw payloads: once, for all its
 * seats. Widening it makes a new version, as for any cover, so a reader never takes a slice that
 * was unpacked without it in mind. Until the feed meets a raw batch, this costs nothing.
 */
final class Unpacking {
  /** Narrowing looks at every seat, so it is done at most this often. */
  private static final Duration NARROWING_INTERVAL = Duration.ofSeconds(2);

  private final Feed feed;

  /** The readers all of whose demands are in the interest, so that only additions need adding. */
  private final Set<Reader> included = new HashSet<>();

  private @Nullable Interest interest;
  private long madeNanos;
  private boolean mayNarrow;

  Unpacking(Feed feed) {
    this.feed = feed;
  }

  boolean covers(Reader reader) {
    return interest == null || reader.demands().stream().allMatch(interest::covers);
  }

  /** As {@link Feed#widenFor}. */
  boolean widenFor(Reader reader, @Nullable List<Demand> added) {
    if (interest == null || !Payloads.areNeededFor(reader.fields())) {
      return false;
    } else if (isDueToNarrow()) {
      remake();
      return true;
    }
    return interest.add(included.add(reader) || added == null ? reader.demands() : added);
  }

  void onDeparture() {
    mayNarrow = true;
    included.clear();
  }

  /** Decides, on the loop, what to read out of a raw batch. The work may be done on any thread. */
  Supplier<List<Batch>> plan(Batch raw) {
    Interest now = interest == null || isDueToNarrow() ? remake() : interest;
    FieldSet fields = now.fields();
    BitSet rows = now.rowsOf(raw);
    feed.relay.context().count(Counter.PAYLOADS_READ, rows.cardinality());
    return () -> Payloads.unpack(raw, fields, rows);
  }

  /** Hands the feed the parts of a batch, as slices that together speak for its range. */
  void deliver(List<Batch> parts, long from, long to, int version, boolean atHead) {
    long start = from;
    for (int i = 0; i < parts.size(); i++) {
      boolean isLast = i + 1 == parts.size();
      long end = isLast ? to : Slice.positionsOf(parts.get(i + 1))[0];
      feed.receive(new Slice(start, end, version, parts.get(i), null), atHead && isLast);
      start = end;
    }
  }

  private boolean isDueToNarrow() {
    return mayNarrow && feed.relay.context().since(madeNanos).compareTo(NARROWING_INTERVAL) >= 0;
  }

  private Interest remake() {
    Interest fresh = new Interest();
    fresh.add(feed.seats.stream().flatMap(seat -> seat.reader.demands().stream()).toList());
    interest = fresh;
    madeNanos = feed.relay.context().loop().nanos();
    mayNarrow = false;
    return fresh;
  }
}

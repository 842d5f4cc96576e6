package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a link's cover tight, by building it anew from those who remain.
 *
 * <p>That happens when a subscriber has been gone for {@link #GRACE}, so that a reconnect costs
 * nothing upstream; almost at once when a neighbour narrows, since it has waited already; and when
 * a relaxed cover has let through enough surplus to pay for a sample of the stream.
 */
final class Narrowing {
  static final Duration GRACE = Duration.ofSeconds(2);

  private static final Duration GATHER_DELAY = Duration.ofMillis(100);
  private static final int SAMPLE_READINGS = 1024;
  private static final int SURPLUS_PER_SAMPLE_FACTOR = 8;

  private record Departure(long nanos, List<Demand> demands) {}

  private final LinkFeed feed;
  private final Context context;
  private final Chore rebuild;
  private final Chore endGrace;
  private final Deque<Departure> inGrace = new ArrayDeque<>();
  private long surplusForNextSample = SAMPLE_READINGS;

  /** While a cover is being built off the loop, the demands that have come since it began. */
  private @Nullable List<Demand> latecomers;

  Narrowing(LinkFeed feed) {
    this.feed = feed;
    this.context = feed.relay.context();
    this.rebuild = new Chore(context.loop(), this::rebuild);
    this.endGrace = new Chore(context.loop(), this::endGrace);
  }

  boolean expectsReturns() {
    return !inGrace.isEmpty();
  }

  void onArrival(List<Demand> demands) {
    if (latecomers != null) {
      latecomers.addAll(demands);
    }
  }

  void onDeparture(List<Demand> demands, boolean mayReturn) {
    if (mayReturn) {
      inGrace.add(new Departure(context.loop().nanos(), demands));
      endGrace.after(GRACE);
    } else {
      rebuild.after(GATHER_DELAY);
    }
  }

  /** Takes the feed's total of readings that nobody wanted. */
  void onSurplus(long surplus) {
    if (surplus >= surplusForNextSample
        && feed.cover().wantsSample()
        && feed.end == Reader.ENDLESS) {
      surplusForNextSample = surplus * SURPLUS_PER_SAMPLE_FACTOR;
      long to = feed.position();
      feed.relay.add(
          new Sampler(
              feed.relay,
              Math.max(0, to - SAMPLE_READINGS),
              to,
              feed.cover().testedFields(),
              this::onSample));
    }
  }

  private void onSample(Batch readings) {
    context.count(Counter.COVERS_SAMPLED);
    feed.cover().sample(readings);
    rebuild.after(GATHER_DELAY);
  }

  private void endGrace() {
    while (!inGrace.isEmpty() && context.since(inGrace.element().nanos).compareTo(GRACE) >= 0) {
      inGrace.remove();
    }
    if (!inGrace.isEmpty()) {
      endGrace.after(GRACE.minus(context.since(inGrace.element().nanos)).plus(GATHER_DELAY));
    }
    feed.relay.wake();
    rebuild.soon();
  }

  private void rebuild() {
    if (feed.isClosed() || (feed.seats.isEmpty() && inGrace.isEmpty())) {
      return;
    } else if (latecomers != null) {
      rebuild.after(GRACE);
      return;
    }
    List<Demand> demands = new ArrayList<>();
    feed.seats.forEach(seat -> demands.addAll(seat.reader.exactDemands()));
    inGrace.forEach(departure -> demands.addAll(departure.demands));
    Cover tight = feed.cover().fresh();
    List<Demand> late = new ArrayList<>();
    latecomers = late;
    context.offload(
        () -> tight.widen(demands),
        (change, failure) -> {
          latecomers = null;
          if (failure != null) {
            throw new IllegalStateException("could not narrow a cover", failure);
          } else if (!feed.isClosed()) {
            tight.widen(late);
            feed.narrowTo(tight);
          }
        });
  }
}

package dev.sluice.broker.site;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log.Outcome;
import dev.sluice.broker.routing.Absences;
import dev.sluice.broker.routing.Packet;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.Forward;
import dev.sluice.proto.wire.Forwarded;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes each publisher's batches to its partition, wherever that is, and hands back their outcomes
 * in order. A publisher with batches under way has a line, which is in one of two states:
 *
 * <ul>
 *   <li>Flowing: batches leave as they come. It stalls if the partition goes out of reach.
 *   <li>Stalled: batches wait. Once the partition is in reach, all that lack an outcome go again.
 * </ul>
 *
 * <p>When routes change, a batch may overtake the one before it, and be refused as out of turn. So
 * a refusal is believed only of a batch that left with none before it, or behind one that was
 * refused. A line that makes no headway for as long as a failover may take ends in doubt.
 */
final class Forwarder {
  private static final Duration REVIEW_INTERVAL = Duration.ofMillis(500);

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Partitioning partitioning;
  private final Supplier<String> whyStalled;
  private final Map<Long, Line> lines = new LinkedHashMap<>();
  private final Chore timer;

  Forwarder(
      Context context,
      Topology topology,
      Questions questions,
      Partitioning partitioning,
      Supplier<String> whyStalled) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.partitioning = partitioning;
    this.whyStalled = whyStalled;
    this.timer = new Chore(context.loop(), this::review);
    topology.onRoutesChanged(new Chore(context.loop(), this::review)::soon);
  }

  void forward(Forward request, Batch batch, Consumer<Outcome> done) {
    lines.computeIfAbsent(request.getPublisher(), Line::new).add(new Parcel(request, batch, done));
    timer.after(REVIEW_INTERVAL);
  }

  private void review() {
    List.copyOf(lines.values()).forEach(Line::review);
    if (!lines.isEmpty()) {
      timer.after(REVIEW_INTERVAL);
    }
  }

  private static final class Parcel {
    final Forward request;
    final Batch batch;
    final Consumer<Outcome> done;
    Questions.@Nullable Asked asked;
    @Nullable Outcome outcome;
    boolean leftFirst;

    Parcel(Forward request, Batch batch, Consumer<Outcome> done) {
      this.request = request;
      this.batch = batch;
      this.done = done;
    }
  }

  private final class Line {
    private final long publisher;
    private final long partition;
    private final Deque<Parcel> parcels = new ArrayDeque<>();
    private long headwayNanos = context.loop().nanos();
    private boolean stalled;
    private boolean refused;

    Line(long publisher) {
      this.publisher = publisher;
      this.partition = partitioning.brokerId(partitioning.partitionOf(publisher));
    }

    void add(Parcel parcel) {
      parcels.add(parcel);
      send(parcel);
    }

    private void send(Parcel parcel) {
      Site site = topology.site(partition);
      if (site == null || !topology.isReachable(site)) {
        stall();
      } else if (!stalled) {
        parcel.leftFirst = parcel == parcels.peek();
        parcel.asked =
            questions.ask(
                site,
                Routed.newBuilder().setForward(parcel.request),
                parcel.batch.size() == 0 ? List.of() : List.of(parcel.batch),
                answer -> onAnswer(parcel, answer));
      }
    }

    private void onAnswer(Parcel parcel, Optional<Packet> answer) {
      if (answer.isEmpty() || !answer.get().routed().hasForwarded()) {
        stall();
        return;
      }
      Forwarded forwarded = answer.get().routed().getForwarded();
      parcel.outcome =
          forwarded.hasRefusal() ? new Outcome(forwarded.getRefusal()) : Outcome.STORED;
      settle();
    }

    private void settle() {
      for (Parcel first; (first = parcels.peek()) != null && first.outcome != null; ) {
        Outcome outcome = first.outcome;
        if (outcome.refusal() != null && !first.leftFirst && !refused) {
          stall();
          resume();
          return;
        }
        refused = outcome.refusal() != null;
        headwayNanos = context.loop().nanos();
        parcels.remove();
        if (parcels.isEmpty()) {
          lines.remove(publisher);
        }
        first.done.accept(outcome);
      }
    }

    private void stall() {
      if (!stalled) {
        stalled = true;
        for (Parcel parcel : parcels) {
          parcel.outcome = null;
          if (parcel.asked != null) {
            parcel.asked.withdraw();
          }
        }
      }
    }

    private void resume() {
      stalled = false;
      parcels.forEach(this::send);
    }

    void review() {
      if (context.since(headwayNanos).compareTo(Absences.FAILOVER_GRACE) >= 0) {
        stall();
        lines.remove(publisher);
        Outcome doubt = new Outcome(whyStalled.get(), true);
        parcels.forEach(parcel -> parcel.done.accept(doubt));
      } else if (stalled && topology.route(partition).isPresent()) {
        resume();
      }
    }
  }
}

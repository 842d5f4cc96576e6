package dev.sluice.broker.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time: runs events in order, and checks the invariants after each. */
final class Timeline {
  private static final int MAX_EVENTS_AT_ONE_INSTANT = 2_000_000;

  private record Event(long nanos, long order, Runnable task) {}

  final SplittableRandom random;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::order));
  private final List<Runnable> invariants = new ArrayList<>();
  private long nanos;
  private long scheduled;
  private int eventsAtThisInstant;

  Timeline(long seed) {
    random = new SplittableRandom(seed);
  }

  long nanos() {
    return nanos;
  }

  /** Returns how many events have been scheduled, which two runs of one seed must agree on. */
  long eventCount() {
    return scheduled;
  }

  void always(Runnable invariant) {
    invariants.add(invariant);
  }

  void after(long delayNanos, Runnable task) {
    events.add(new Event(nanos + Math.max(0, delayNanos), scheduled++, task));
  }

  /** Returns a time up to the limit, with every order of magnitude about as likely. */
  long anyNanosUpTo(Duration limit) {
    return (long) Math.pow((double) limit.toNanos(), random.nextDouble(0.5, 1));
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void runFor(Duration time) {
    runUntil(() -> false, time);
  }

  /** Runs until a condition holds, and returns whether that was within the limit. */
  boolean runUntil(BooleanSupplier done, Duration limit) {
    long end = nanos + limit.toNanos();
    while (!done.getAsBoolean()) {
      if (events.isEmpty() || events.peek().nanos > end) {
        nanos = end;
        return false;
      }
      Event event = events.remove();
      eventsAtThisInstant = event.nanos == nanos ? eventsAtThisInstant + 1 : 0;
      if (eventsAtThisInstant > MAX_EVENTS_AT_ONE_INSTANT) {
        throw new AssertionError("NOTHING_SPINS: time stands still at " + Duration.ofNanos(nanos));
      }
      nanos = event.nanos;
      event.task.run();
      invariants.forEach(Runnable::run);
    }
    return true;
  }
}

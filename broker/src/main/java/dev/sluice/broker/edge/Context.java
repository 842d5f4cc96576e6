package dev.sluice.broker.edge;

import dev.sluice.broker.access.Gate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** All that the core's state machines have of the outside world. Used on the loop. */
public final class Context {
  private final Loop loop;
  private final Executor workers;
  private final RandomGenerator random;
  private final Limits limits;
  private Gate gate = Gate.open();
  private LongSupplier fallbackClock = () -> Build.TIME_NANOS;
  private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
  private final List<Event> earlyEvents = new ArrayList<>();
  private Consumer<Event> eventListener = earlyEvents::add;

  /** Makes a context whose long computations run on {@code workers}. */
  public Context(Loop loop, Executor workers, RandomGenerator random, Limits limits) {
    this.loop = loop;
    this.workers = workers;
    this.random = random;
    this.limits = limits;
    for (Counter counter : Counter.values()) {
      counts.put(counter, 0L);
    }
  }

  /** Makes a context for another core of this process, with counts and events of its own. */
  public Context on(Loop otherLoop, Limits otherLimits) {
    return new Context(otherLoop, workers, random, otherLimits);
  }

  public Loop loop() {
    return loop;
  }

  public RandomGenerator random() {
    return random;
  }

  /** Returns whether this broker's certificate makes it an edge. That holds until it stops. */
  public boolean isEdge() {
    return gate().self().filter(self -> !self.backbone()).isPresent();
  }

  public Limits limits() {
    return limits;
  }

  /** Returns what lets clients in. It is set before the core is made, so any thread may ask. */
  public Gate gate() {
    return gate;
  }

  /** Gives the broker credentials. Call it before the core is made. */
  public void setGate(Gate gate) {
    this.gate = gate;
  }

  /** Returns the system's time; or, if that lies before this build, the best that is known. */
  public long wallNanos() {
    long wall = loop.wallNanos();
    return wall >= Build.TIME_NANOS ? wall : fallbackClock.getAsLong();
  }

  /** Names the clock to go by while the system's is plainly wrong. */
  public void setFallbackClock(LongSupplier nanos) {
    fallbackClock = nanos;
  }

  /** Returns the time since a reading of {@link Loop#nanos}. */
  public Duration since(long nanos) {
    return Duration.ofNanos(loop.nanos() - nanos);
  }

  /** Computes something off the loop, then hands over its result or its failure on the loop. */
  public <T> void offload(Supplier<T> work, BiConsumer<@Nullable T, @Nullable Throwable> done) {
    var unused =
        CompletableFuture.supplyAsync(work, workers)
            .whenComplete((result, failure) -> loop.execute(() -> done.accept(result, failure)));
  }

  /** Tells the operator. It may be called as often as the thing happens: a flood is thinned. */
  public void report(Event event) {
    eventListener.accept(event);
  }

  /** Names who hears of events. It is handed the earlier ones at once. */
  public void onEvent(Consumer<Event> listener) {
    eventListener = listener;
    earlyEvents.forEach(listener);
    earlyEvents.clear();
  }

  /** Does something off the loop that has no result. */
  public void offload(Runnable work) {
    workers.execute(work);
  }

  /** Counts one event. */
  public void count(Counter counter) {
    count(counter, 1);
  }

  /** Adds to a counter. */
  public void count(Counter counter, long amount) {
    counts.merge(counter, amount, Long::sum);
  }

  public Map<Counter, Long> counts() {
    return Collections.unmodifiableMap(counts);
  }
}

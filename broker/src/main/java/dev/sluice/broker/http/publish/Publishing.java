package dev.sluice.broker.http.publish;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.http.server.Body;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.broker.http.server.Route;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.scalar.Type;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stores bodies of readings. Used on the loop. */
public final class Publishing implements AutoCloseable {
  private static final int THREADS =
      Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors()));
  private static final Set<Type> NUMBERS = Set.of(Type.NUMBER, Type.INTEGER, Type.DOUBLE);

  /**
   * What becomes of a body.
   *
   * @param sent completes once its readings are ahead of any that come later, or never will be
   * @param receipt the answer, once they are on the disk; or a {@link Problem}
   */
  public record Outcome(
      CompletableFuture<Void> sent, CompletableFuture<Map<String, Object>> receipt) {}

  private final Loop loop;
  private final Function<String, Optional<Definition>> definitions;
  private final Publishers publishers;
  private final Unstored unstored;

  // Apart, so that a sensor's reading never queues behind an archive.
  private final ExecutorService smallBodies = pool("sluice-http-parser");
  private final ExecutorService largeBodies = pool("sluice-http-loader");

  /** For each key in use, the end of its latest request. Requests with one key take turns. */
  private final Map<List<String>, CompletableFuture<?>> turns = new HashMap<>();

  /** Makes a door's way to publish. It starts threads as they are needed. */
  public Publishing(
      Context context, HttpLimits limits, Function<String, Optional<Definition>> definitions) {
    this.definitions = definitions;
    loop = context.loop();
    publishers = new Publishers(context);
    unstored = new Unstored(limits);
  }

  private static ExecutorService pool(String name) {
    return Executors.newFixedThreadPool(THREADS, new DefaultThreadFactory(name, true));
  }

  /** Returns the route of {@code POST /streams/{name}}. */
  public Route route() {
    return Route.of(HttpMethod.POST, "/streams/{name}", Route.Payload.READINGS, this::onPost)
        .taking(Order.OPTIONS)
        .checking(Order::of);
  }

  private void onPost(Exchange post) {
    post.respondLater(publish(post.caller(), Order.of(post), post.takeBody()).receipt());
  }

  /** Stores a body, whether or not its sender waits to hear of it, and closes it. */
  public Outcome publish(Caller caller, Order order, Body body) {
    Outcome outcome = new Outcome(new CompletableFuture<>(), new CompletableFuture<>());
    CompletableFuture<?> before = null;
    if (order.key() != null) {
      List<String> scope = Key.scope(caller, order);
      before = turns.put(scope, outcome.receipt());
      var unused =
          outcome.receipt().whenComplete((any, thrown) -> turns.remove(scope, outcome.receipt()));
    }
    if (before == null) {
      start(caller, order, body, outcome);
    } else {
      var unused = before.whenComplete((any, thrown) -> start(caller, order, body, outcome));
    }
    return outcome;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each of them ends in the outcome.
  private void start(Caller caller, Order order, Body body, Outcome outcome) {
    Deposit deposit = new Deposit(caller, order.stream(), publishers);
    Upload upload =
        new Upload(caller, order, body, deposit, unstored, numberFields(order.stream()));
    ExecutorService threads = body.isSmall() ? smallBodies : largeBodies;
    CompletableFuture<@Nullable Problem> parsed;
    if (threads.isShutdown()) {
      body.close();
      parsed = CompletableFuture.completedFuture(caller.cutOff("this broker is stopping"));
    } else {
      parsed = CompletableFuture.supplyAsync(upload::run, threads).exceptionally(Problem::of);
    }
    parsed
        .thenComposeAsync(
            fault -> {
              deposit.sent().whenComplete((done, thrown) -> outcome.sent().complete(null));
              return deposit.finish(fault);
            },
            loop)
        .whenCompleteAsync(
            (stored, thrown) -> {
              if (thrown == null) {
                outcome.receipt().complete(upload.receipt(stored));
              } else {
                outcome.receipt().completeExceptionally(thrown);
              }
            },
            loop);
  }

  private List<String> numberFields(String stream) {
    return definitions.apply(stream).stream()
        .flatMap(defined -> defined.fields().stream())
        .filter(field -> NUMBERS.contains(field.type()))
        .map(Definition.Field::name)
        .toList();
  }

  /** Stops parsing. Any thread may call this. */
  @Override
  public void close() {
    smallBodies.shutdownNow();
    largeBodies.shutdownNow();
  }
}

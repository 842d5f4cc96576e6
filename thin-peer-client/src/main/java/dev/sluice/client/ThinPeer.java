package dev.sluice.client;

import static java.util.Objects.requireNonNull;

import dev.sluice.proto.Address;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Execute;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A program's connection to a network of brokers. Thread-safe; one is enough for any number of
 * publishers and subscriptions.
 *
 * <pre>{@code
 * try (ThinPeer peer = ThinPeer.connect("127.0.0.1:7400")) {
 *   peer.subscribe("SELECT * FROM weather WHERE temp > 30", System.out::println);
 *   Publisher weather = peer.publisher("weather");
 *   weather.publish(Reading.of("station", "EWR", "temp", 31.5));
 *   weather.flush();
 * }
 * }</pre>
 *
 * <p>It reconnects by itself, and then nothing is lost or repeated. All callbacks run on one
 * thread, which keeps the JVM alive until {@link #close}. They may publish, flush, subscribe and
 * close. A slow one delays this peer's other callbacks, and nobody else.
 */
public final class ThinPeer implements AutoCloseable {
  static final String CLOSED = "the peer is closed";

  private static final Request STATUS = Request.newBuilder().setStatus(true).build();
  private static final Request LEVEL = Request.newBuilder().setLevel(true).build();
  private static final int MAX_NAMED_FAILURES = 10;
  private static final long LEVEL_POLL_NANOS = Duration.ofMillis(2).toNanos();
  private static final Duration OWN_READINGS_WAIT = Duration.ofSeconds(1);

  private final PeerOptions options;
  private final SharedSession shared = new SharedSession();
  private final Sender sender = new Sender(shared);
  private final Dispatcher dispatcher = new Dispatcher(shared);
  private final Connector connector;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean hasPublisher;

  // It has a thread only while in use, and adds one if a stage waits for another future.
  private final Executor completer =
      new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);

  private ThinPeer(List<Address> addresses, PeerOptions options) {
    this.options = options;
    connector = new Connector(addresses, options, shared, sender, dispatcher);
  }

  /** Connects with the {@linkplain PeerOptions#defaults default} options. */
  public static ThinPeer connect(String brokers) {
    return connect(brokers, PeerOptions.defaults());
  }

  /**
   * Connects to the first broker that answers. After a lost connection it moves through the list,
   * but while a batch is unacknowledged it holds out for the broker that was sent it.
   *
   * @param brokers {@code host:port}, or several with commas between them
   * @throws IllegalArgumentException if an address has another form
   * @throws SluiceException if none answers; the message has each one's cause
   */
  public static ThinPeer connect(String brokers, PeerOptions options) {
    ThinPeer peer = new ThinPeer(Address.parseList(brokers), options);
    peer.connector.start();
    return peer;
  }

  /**
   * Makes a publisher. The stream need not exist.
   *
   * @throws IllegalArgumentException if no stream can have this name
   */
  public Publisher publisher(String stream) {
    return shared.get(
        () -> {
          shared.requireOpen();
          hasPublisher = true;
          return new Publisher(
              shared, sender, completer, options.closeTimeout, shared.session.publisher(stream));
        });
  }

  /** Subscribes from now on, and returns once that is in force at every reachable origin. */
  public Subscription subscribe(String sql, Consumer<? super Reading> callback) {
    return subscribe(sql, SubscribeOptions.defaults(), callback);
  }

  /**
   * Subscribes, and returns once that is in force at every reachable origin; in an outage it waits.
   * Callbacks may begin sooner. One that throws ends the subscription, with the cursor before its
   * reading.
   *
   * @throws QueryException if the broker refuses the query
   */
  public Subscription subscribe(
      String sql, SubscribeOptions options, Consumer<? super Reading> callback) {
    Handler.Sink sink = Handler.Sink.ofReadings(requireNonNull(callback));
    return dispatcher.open(List.of(sql), options, sink).awaitInForce();
  }

  /** Subscribes from now on, to each reading {@linkplain Reading#as as} a record. */
  public <R extends Record> Subscription subscribe(
      String sql, Class<R> type, Consumer<? super R> callback) {
    return subscribe(sql, type, SubscribeOptions.defaults(), callback);
  }

  /**
   * Subscribes to each reading {@linkplain Reading#as as} a record. A reading that does not fit
   * ends the subscription, as a callback that throws does.
   */
  public <R extends Record> Subscription subscribe(
      String sql, Class<R> type, SubscribeOptions options, Consumer<? super R> callback) {
    requireNonNull(type);
    requireNonNull(callback);
    return subscribe(sql, options, reading -> callback.accept(reading.as(type)));
  }

  /**
   * Subscribes to any number of queries under one cursor, and returns once all are in force. The
   * callback takes rows as they arrive together; if it throws, the cursor stays before all of them.
   *
   * @throws QueryException if the broker refuses a query; then none is in force
   */
  public Subscription subscribeAll(
      List<String> queries, SubscribeOptions options, Consumer<? super Rows> callback) {
    Handler.Sink sink = Handler.Sink.ofRows(requireNonNull(callback));
    return dispatcher.open(queries, options, sink).awaitInForce();
  }

  /** Returns a {@link #flow(String, SubscribeOptions) flow} of the readings from now on. */
  public Flow.Publisher<Reading> flow(String sql) {
    return flow(sql, SubscribeOptions.defaults());
  }

  /**
   * Returns a query's readings as a Reactive Streams publisher. Each subscriber gets a subscription
   * of its own, and {@code onSubscribe} once that is in force. One that requests nothing holds up
   * no other, and loses nothing.
   *
   * <p>A one-time query ends with {@code onComplete}. A refused query, an incomplete answer and the
   * peer's end come as {@code onError}.
   */
  public Flow.Publisher<Reading> flow(String sql, SubscribeOptions options) {
    requireNonNull(sql);
    requireNonNull(options);
    return subscriber ->
        new FlowSubscription(shared, dispatcher, requireNonNull(subscriber)).start(sql, options);
  }

  /**
   * Returns what the broker reports about itself and the network.
   *
   * @throws SluiceException if no answer comes within 30 seconds
   */
  public Status status() {
    return ask(STATUS).getStatus();
  }

  /**
   * Returns how a query would be served, were it subscribed to now.
   *
   * @throws QueryException if the broker refuses the query
   * @throws SluiceException if no answer comes within 30 seconds
   */
  public Plan explain(String sql) {
    return ask(Request.newBuilder().setExplain(sql).build()).getPlan();
  }

  /**
   * Runs CREATE STREAM, DROP STREAM, SHOW or DESCRIBE. A change is on the disk of every broker in
   * reach when this returns, and a notice names the others.
   *
   * @throws QueryException if the broker refuses the statement
   * @throws SluiceException if no answer comes within 30 seconds
   */
  public Result execute(String statement) {
    Execute.Builder execute =
        Execute.newBuilder().setSql(statement).setId(new SecureRandom().nextLong());
    return Result.of(ask(Request.newBuilder().setExecute(execute).build()).getExecuted());
  }

  /**
   * Has every broker stop waiting for one that is gone for good. If it does return, it is taken
   * back.
   *
   * @throws QueryException if no broker has that name, or it is in reach
   */
  public Result forget(String broker) {
    return Result.of(ask(Request.newBuilder().setForget(broker).build()).getExecuted());
  }

  /**
   * Ends anyone's subscription, at any broker, by the id that {@link #status} or SHOW SUBSCRIPTIONS
   * gives. It fails at its subscriber, who does not subscribe again.
   *
   * @throws QueryException if there is no such subscription
   * @throws SluiceException if it may be at a broker that is out of reach
   */
  public Result cancel(long subscription) {
    return Result.of(ask(Request.newBuilder().setCancel(subscription).build()).getExecuted());
  }

  /**
   * Closes every subscription, flushes every publisher and disconnects, all within {@link
   * PeerOptions#closeTimeout}. A peer that has published first gives its subscriptions up to a
   * second to see those readings. Closing again does nothing.
   *
   * @throws SluiceException if readings stayed unacknowledged, unless their publisher has already
   *     thrown that
   */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    Deadline deadline = Deadline.in(options.closeTimeout);
    if (hasPublisher && !dispatcher.isCurrentThread() && !dispatcher.handlers().isEmpty()) {
      awaitOwnReadings(deadline.atMost(OWN_READINGS_WAIT));
    }
    // A running callback may still publish or subscribe, so it is let finish first.
    closeSubscriptions(deadline);
    shared.refuse(CLOSED);
    closeSubscriptions(deadline);
    List<CompletableFuture<Optional<String>>> flushes = shared.get(shared.session::flushAll);
    flushes.forEach(deadline::await);
    shared.end(CLOSED);
    connector.stop();
    List<String> failures = flushes.stream().flatMap(flush -> flush.join().stream()).toList();
    if (!failures.isEmpty()) {
      int named = Math.min(failures.size(), MAX_NAMED_FAILURES);
      String rest = named < failures.size() ? "; and " + (failures.size() - named) + " more" : "";
      throw new SluiceException(String.join("; ", failures.subList(0, named)) + rest);
    }
  }

  private void awaitOwnReadings(Deadline deadline) {
    shared.get(shared.session::flushAll).forEach(deadline::await);
    while (isBehind(deadline)) {
      LockSupport.parkNanos(LEVEL_POLL_NANOS);
    }
    deadline.await(dispatcher.idle());
  }

  /** Returns whether the broker says, in time, that it has stored rows that it has yet to send. */
  private boolean isBehind(Deadline deadline) {
    CompletableFuture<Reply> asked = shared.get(() -> shared.session.ask(LEVEL));
    deadline.await(asked);
    return !asked.cancel(false)
        && asked.join().hasLevel()
        && !asked.join().getLevel()
        && deadline.leftNanos() > 0;
  }

  private void closeSubscriptions(Deadline deadline) {
    List<Handler> handlers = dispatcher.handlers();
    handlers.forEach(Handler::stop);
    handlers.forEach(handler -> handler.close(deadline.leftNanos()));
  }

  private Reply ask(Request request) {
    CompletableFuture<Reply> asked =
        shared.get(
            () -> {
              shared.requireOpen();
              return shared.session.ask(request);
            });
    Deadline.in(Protocol.SILENCE_LIMIT).await(asked);
    if (asked.cancel(false)) {
      throw new SluiceException(
          Thread.currentThread().isInterrupted()
              ? SluiceException.INTERRUPTED
              : "the broker did not answer in " + Threads.text(Protocol.SILENCE_LIMIT));
    } else if (asked.join().hasFailure()) {
      throw SluiceException.of(asked.join().getFailure());
    }
    return asked.join();
  }
}

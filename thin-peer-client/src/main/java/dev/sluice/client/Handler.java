package dev.sluice.client;

import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A subscription's side of the callback thread: it turns events into the program's callbacks. */
final class Handler implements Subscription {
  private static final int MAX_MISSING = 100;

  /** Gives rows to the program, and marks those it has {@linkplain Event.Rows#dealt dealt} with. */
  interface Sink {
    void deliver(Event.Rows rows, Handler handler);

    /** Returns a sink for the rows of one query, which takes no lock. */
    static Sink ofReadings(Consumer<? super Reading> callback) {
      return (rows, handler) -> {
        Batch batch = rows.batch(0);
        for (int i = 0; i < rows.size() && !handler.isStopped(); i++) {
          callback.accept(batch.reading(rows.row(i)));
          rows.dealt(i + 1);
        }
      };
    }

    static Sink ofRows(Consumer<? super Rows> callback) {
      return (rows, handler) -> {
        var after = handler.shared.get(() -> handler.subscriber.cursorAfter(rows));
        callback.accept(new Rows(rows, () -> new Cursor(after.get())));
        rows.dealt(rows.size());
      };
    }
  }

  private final SharedSession shared;
  private final Dispatcher dispatcher;
  private final Subscriber subscriber;
  private final SubscribeOptions options;
  private final Sink sink;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final Set<String> missing = new CopyOnWriteArraySet<>();
  private volatile boolean stopped;

  /** What the cursor listener last heard. Null until a broker has accepted the subscription. */
  private @Nullable Cursor reported;

  Handler(
      SharedSession shared,
      Dispatcher dispatcher,
      Subscriber subscriber,
      SubscribeOptions options,
      Sink sink) {
    this.shared = shared;
    this.dispatcher = dispatcher;
    this.subscriber = subscriber;
    this.options = options;
    this.sink = sink;
  }

  @Override
  public Cursor cursor() {
    return new Cursor(shared.get(subscriber::cursor));
  }

  @Override
  public List<String> selectedNames() {
    return shared.get(subscriber::selectedNames);
  }

  @Override
  public Outcome await() {
    if (dispatcher.isCurrentThread() && !outcome.isDone()) {
      throw new IllegalStateException("a callback cannot wait for a subscription; use ended()");
    }
    return Threads.await(outcome);
  }

  @Override
  public CompletableFuture<Outcome> ended() {
    return outcome.copy();
  }

  @Override
  public void close() {
    close(Long.MAX_VALUE);
  }

  /** Closes, and waits at most so long for a running callback. The end follows that callback. */
  void close(long waitNanos) {
    Runnable end = () -> outcome.complete(new Outcome(false, List.copyOf(missing)));
    stop();
    if (dispatcher.awaitReturn(this, waitNanos)) {
      end.run();
    } else {
      dispatcher.post(end);
    }
  }

  /** Lets no further callback start. */
  void stop() {
    stopped = true;
    dispatcher.remove(this);
  }

  boolean isStopped() {
    return stopped;
  }

  Subscriber subscriber() {
    return subscriber;
  }

  /** Waits until the subscription is in force, and closes it if that fails. */
  Subscription awaitInForce() {
    try {
      var failure = Threads.await(subscriber.inForce());
      if (failure.isPresent()) {
        throw SluiceException.of(failure.get());
      }
      return this;
    } catch (SluiceException e) {
      close();
      throw e;
    }
  }

  void handle(Event event) {
    guard(
        () -> {
          if (event instanceof Event.Rows rows) {
            sink.deliver(rows, this);
          } else if (event instanceof Event.Noticed noticed) {
            tell(new Notice(noticed.notice().getText(), noticed.notice().getIncomplete()));
          } else {
            reportCursor();
          }
        });
    if (event instanceof Event.Ended ended && !stopped) {
      stop();
      ended
          .failure()
          .ifPresentOrElse(
              failure -> fail(SluiceException.of(failure)),
              () -> outcome.complete(new Outcome(true, List.copyOf(missing))));
    }
  }

  void sweep() {
    if (reported != null) {
      guard(this::reportCursor);
    }
  }

  private void tell(Notice notice) {
    if (notice.incomplete() && missing.size() < MAX_MISSING) {
      missing.add(notice.text());
    }
    options.onNotice.accept(notice);
  }

  private void reportCursor() {
    if (options.onCursor != null) {
      Cursor cursor = cursor();
      if (!cursor.equals(reported)) {
        reported = cursor;
        options.onCursor.accept(cursor);
      }
    }
  }

  private void guard(Runnable callback) {
    try {
      callback.run();
    } catch (Throwable e) {
      stop();
      fail(new SluiceException("a subscription's callback threw " + e, e));
    }
  }

  private void fail(SluiceException failure) {
    try {
      options.onError.accept(failure);
    } finally {
      outcome.completeExceptionally(failure);
    }
  }
}

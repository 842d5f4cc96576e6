package dev.sluice.client;

import dev.sluice.client.session.Event;
import dev.sluice.proto.wire.Failure;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Serves one {@link Flow.Subscriber} from a subscription with a credit window of its own. With no
 * demand its rows wait in the session and the broker gets no credit, while other subscriptions go
 * on. All signals come from the callback thread, so they are serial, and never nest in a request.
 */
final class FlowSubscription implements Flow.Subscription {
  private final SharedSession shared;
  private final Dispatcher dispatcher;
  private final AtomicLong demand = new AtomicLong();
  private volatile @Nullable Handler handler;

  /** Null once it has cancelled, or had its last signal. */
  private volatile Flow.@Nullable Subscriber<? super Reading> subscriber;

  FlowSubscription(
      SharedSession shared, Dispatcher dispatcher, Flow.Subscriber<? super Reading> subscriber) {
    this.shared = shared;
    this.dispatcher = dispatcher;
    this.subscriber = subscriber;
  }

  /** Opens the subscription, without waiting for it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The stage only posts a job, and cannot fail.
  void start(String sql, SubscribeOptions options) {
    SubscribeOptions own =
        options
            .withOwnWindow()
            .onError(
                failure -> {
                  if (subscriber == null) {
                    options.onError.accept(failure);
                  }
                });
    try {
      shared.run(
          () -> {
            Handler opened = dispatcher.open(List.of(sql), own, this::deliver);
            handler = opened;
            shared.session.setPaused(opened.subscriber(), true);
            opened
                .subscriber()
                .inForce()
                .thenAccept(failure -> dispatcher.post(() -> begin(opened, failure)));
          });
    } catch (SluiceException | IllegalArgumentException e) {
      refuse(e);
    }
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      String rule = "a non-positive subscription request breaks rule 3.9: " + count;
      dispatcher.post(() -> terminate(new IllegalArgumentException(rule)));
    } else if (demand.getAndAccumulate(count, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b) == 0) {
      pauseWithoutDemand();
    }
  }

  @Override
  public void cancel() {
    subscriber = null;
    Handler opened = handler;
    if (opened != null) {
      opened.stop();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The stage only posts a job, and cannot fail.
  private void begin(Handler opened, Optional<Failure> failure) {
    if (failure.isPresent()) {
      refuse(SluiceException.of(failure.get()));
    } else {
      onSubscribe();
      opened.ended().whenComplete((end, e) -> dispatcher.post(() -> terminate(fault(end, e))));
    }
  }

  private static @Nullable Throwable fault(Outcome end, @Nullable Throwable thrown) {
    if (thrown != null) {
      return thrown instanceof CompletionException ? thrown.getCause() : thrown;
    } else if (!end.finished()) {
      return new SluiceException(ThinPeer.CLOSED);
    }
    return end.complete()
        ? null
        : new SluiceException("the answer is incomplete: " + String.join("; ", end.missing()));
  }

  private void refuse(RuntimeException reason) {
    onSubscribe();
    terminate(reason);
  }

  private void onSubscribe() {
    Flow.Subscriber<? super Reading> to = subscriber;
    if (to != null) {
      cancelIfThrows(() -> to.onSubscribe(this));
    }
  }

  private void deliver(Event.Rows rows, Handler from) {
    cancelIfThrows(
        () -> {
          Batch batch = rows.batch(0);
          for (int i = rows.dealt(); i < rows.size() && !from.isStopped(); i++) {
            Flow.Subscriber<? super Reading> to = subscriber;
            long wanted = demand.get();
            if (to == null || wanted == 0) {
              pauseWithoutDemand();
              return;
            } else if (wanted != Long.MAX_VALUE) {
              demand.decrementAndGet();
            }
            to.onNext(batch.reading(rows.row(i)));
            rows.dealt(i + 1);
          }
        });
  }

  /** Demand is read under the lock, so that of a pause and a request the later one sees both. */
  private void pauseWithoutDemand() {
    Handler opened = handler;
    if (opened != null) {
      shared.run(() -> shared.session.setPaused(opened.subscriber(), demand.get() == 0));
    }
  }

  /** Rule 2.13: a subscriber that throws has cancelled. */
  private void cancelIfThrows(Runnable signals) {
    try {
      signals.run();
    } catch (RuntimeException | Error e) {
      cancel();
      throw e;
    }
  }

  private void terminate(@Nullable Throwable fault) {
    Flow.Subscriber<? super Reading> to = subscriber;
    cancel();
    if (to != null && fault == null) {
      to.onComplete();
    } else if (to != null) {
      to.onError(fault);
    }
  }
}

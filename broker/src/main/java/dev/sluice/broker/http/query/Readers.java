package dev.sluice.broker.http.query;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.proto.wire.Subscribe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A door's open answers. Each whose reader has stalled holds a batch or two, so only so many may;
 * past that, those that stalled first are dropped, and can resume from their cursors.
 */
public final class Readers {
  /** A reader has not stalled until it has kept a page waiting for this long. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  final Printer printer = new Printer();
  private final Context context;
  private final HttpLimits limits;
  private final Set<Answer> open = new LinkedHashSet<>();
  private final Map<Answer, Long> waitedForSinceNanos = new LinkedHashMap<>();
  private final Chore beat;
  private final Chore review;

  /** Makes a door's readers. */
  public Readers(Context context, HttpLimits limits) {
    this.context = context;
    this.limits = limits;
    this.beat = new Chore(context.loop(), this::beat);
    this.review = new Chore(context.loop(), this::review);
  }

  /** Begins to answer a query, or throws a {@link Problem} if there is no room for it. */
  public Answer open(Caller caller, Subscribe.Builder query, Wording wording, Outlet outlet) {
    if (open.size() >= limits.readers()) {
      context.count(Counter.REFUSED_QUERIES);
      throw new Problem(
          SERVICE_UNAVAILABLE,
          "this broker has its limit of " + limits.readers() + " queries over HTTP");
    }
    Answer answer = new Answer(this, caller, query, wording, outlet);
    open.add(answer);
    beatLater();
    return answer;
  }

  void leave(Answer answer) {
    open.remove(answer);
    waitedForSinceNanos.remove(answer);
  }

  void setWaitedFor(Answer answer, boolean waiting) {
    if (!waiting) {
      waitedForSinceNanos.remove(answer);
    } else if (open.contains(answer)) {
      waitedForSinceNanos.putIfAbsent(answer, context.loop().nanos());
      reviewLater();
    }
  }

  private void review() {
    List<Answer> stalled =
        waitedForSinceNanos.entrySet().stream()
            .takeWhile(each -> context.since(each.getValue()).compareTo(GRACE) >= 0)
            .map(Map.Entry::getKey)
            .toList();
    for (int i = 0; i < stalled.size() - limits.stalledReaders(); i++) {
      context.count(Counter.HTTP_CLIENTS_DROPPED);
      stalled.get(i).drop();
    }
    reviewLater();
  }

  private void reviewLater() {
    if (waitedForSinceNanos.size() > limits.stalledReaders()) {
      review.after(GRACE.dividedBy(4));
    }
  }

  /** An answer beats only after a whole turn of silence, so the turns are half the limit. */
  private void beatLater() {
    if (!open.isEmpty()) {
      beat.after(limits.heartbeat().dividedBy(2));
    }
  }

  private void beat() {
    List.copyOf(open).forEach(Answer::beat);
    beatLater();
  }
}

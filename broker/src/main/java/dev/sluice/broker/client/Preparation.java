package dev.sluice.broker.client;

import dev.sluice.broker.edge.Loop;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Readies a subscription's parts to be opened. Their queries go into the streams' indexes a few at
 * a time, so that others have the loop in between. Meanwhile large parts are summarised off it.
 */
final class Preparation {
  private static final int QUERIES_INDEXED_PER_TURN = 2048;

  private final Subscription subscription;
  private final Loop loop;
  private final List<Part> parts;
  private final Consumer<@Nullable Throwable> done;
  private int unfinished;

  /** Tells {@code done} of each fault; or once, with null, that all is ready. */
  Preparation(Subscription subscription, List<Part> parts, Consumer<@Nullable Throwable> done) {
    this.subscription = subscription;
    this.loop = subscription.session.clients.context.loop();
    this.parts = parts;
    this.done = done;
  }

  void start() {
    List<Part> large = parts.stream().filter(Part::wantsSummary).toList();
    unfinished = large.size() + 1;
    large.forEach(part -> part.summarise(this::onFinished));
    index(0);
  }

  private void index(int firstPart) {
    int budget = QUERIES_INDEXED_PER_TURN;
    for (int i = firstPart; i < parts.size() && !subscription.isClosed(); i++) {
      budget -= parts.get(i).index(budget);
      if (budget == 0) {
        int next = i;
        loop.execute(() -> index(next));
        return;
      }
    }
    onFinished(null);
  }

  private void onFinished(@Nullable Throwable fault) {
    if (fault != null || --unfinished == 0) {
      done.accept(fault);
    }
  }
}

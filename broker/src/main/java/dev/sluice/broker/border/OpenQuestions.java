package dev.sluice.broker.border;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.proto.wire.Routed;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The questions that have gone to an edge over one link, and have had no answer. Each earns the
 * edge one answer, of its own kind, so it can neither flood the backbone nor speak unasked.
 */
final class OpenQuestions {
  /** New subscriptions wait for every broker's heads, so it matters who withholds them. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private record Id(long asker, long number) {}

  private final Context context;
  private final Map<Id, Routed.BodyCase> answerKinds = new HashMap<>();
  private final Map<Id, Long> locatesAskedNanos = new LinkedHashMap<>();
  private final Runnable onOverdue;
  private final Chore check;

  OpenQuestions(Context context, Runnable onOverdue) {
    this.context = context;
    this.onOverdue = onOverdue;
    this.check = new Chore(context.loop(), this::check);
  }

  int size() {
    return answerKinds.size();
  }

  /** Notes a question that {@link Policy} allows. */
  void onAsked(Routed question) {
    Id id = new Id(question.getFrom(), question.getQuestion());
    answerKinds.put(id, Policy.answerTo(question).orElseThrow());
    if (question.hasWithdraw()) {
      close(new Id(question.getFrom(), question.getWithdraw()));
    } else if (question.hasLocate()) {
      locatesAskedNanos.putIfAbsent(id, context.loop().nanos());
      check.after(PATIENCE);
    }
  }

  /**
   * Returns whether an answer is awaited. An honest one may not be, if its question was withdrawn
   * or asked twice.
   */
  boolean take(Routed answer) throws Overstep {
    Id id = new Id(answer.getTo(), answer.getQuestion());
    Routed.BodyCase kind = answerKinds.get(id);
    close(id);
    Overstep.unless(
        kind == null || kind == answer.getBodyCase() || answer.hasRefusal(),
        "answered a question with something else");
    return kind != null;
  }

  /** Answers may now take another link, and those that are still wanted are asked for again. */
  void onRoutesChanged() {
    locatesAskedNanos.clear();
  }

  private void close(Id id) {
    answerKinds.remove(id);
    locatesAskedNanos.remove(id);
  }

  private void check() {
    if (locatesAskedNanos.isEmpty()) {
      return;
    }
    Duration left = PATIENCE.minus(context.since(locatesAskedNanos.values().iterator().next()));
    if (left.compareTo(Duration.ZERO) > 0) {
      check.after(left);
    } else {
      locatesAskedNanos.clear();
      onOverdue.run();
    }
  }
}

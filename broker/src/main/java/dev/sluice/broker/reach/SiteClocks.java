package dev.sluice.broker.reach;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.Routed;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How far other sites' clocks are from this one's. A message expires at a time of its own site's
 * clock, so without this a gateway that is an hour slow would have all its messages dropped here. A
 * site is asked only while it sends messages that expire.
 */
final class SiteClocks {
  /** After this long a site is asked again, since either clock may have been set. */
  private static final Duration FRESH = Duration.ofMinutes(1);

  private static final class Clock {
    final Set<Chore> waiting = new LinkedHashSet<>();
    long aheadNanos;
    long answeredNanos;
    boolean answered;
  }

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Map<String, Clock> clocks = new HashMap<>();

  SiteClocks(Context context, Topology topology, Questions questions) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    questions.answer(
        Routed.BodyCase.ASK_TIME,
        (question, reply) -> reply.accept(Routed.newBuilder().setWallNanos(context.wallNanos())));
  }

  /**
   * Returns whether a site's messages must wait until it has been asked. If so, the chore follows.
   */
  boolean mustWait(String name, Chore then) {
    Clock clock = clocks.computeIfAbsent(name, unknown -> new Clock());
    if (clock.answered && context.since(clock.answeredNanos).compareTo(FRESH) < 0) {
      return false;
    } else if (clock.waiting.isEmpty()) {
      Optional<Site> site =
          topology.holders().stream()
              .filter(each -> each.name().equals(name) && topology.isReachable(each))
              .findFirst();
      if (site.isEmpty()) {
        return false;
      }
      long askedWall = context.wallNanos();
      questions.ask(
          site.get(),
          Routed.newBuilder().setAskTime(true),
          answer -> take(clock, askedWall, answer));
    }
    clock.waiting.add(then);
    return true;
  }

  /** Returns a site's message with its expiry by this broker's clock. */
  Message byOwnClock(String name, Message message) {
    Clock clock = message.expiresNanos() == 0 ? null : clocks.get(name);
    return clock == null ? message : message.expiring(message.expiresNanos() - clock.aheadNanos);
  }

  /**
   * It was read at some time between question and answer, so only what lies outside is an error.
   */
  private void take(Clock clock, long askedWall, Optional<Routed> answer) {
    answer
        .filter(Routed::hasWallNanos)
        .map(Routed::getWallNanos)
        .ifPresent(
            wall ->
                clock.aheadNanos = wall - Math.max(askedWall, Math.min(wall, context.wallNanos())));
    clock.answered = true;
    clock.answeredNanos = context.loop().nanos();
    clock.waiting.forEach(Chore::soon);
    clock.waiting.clear();
  }
}

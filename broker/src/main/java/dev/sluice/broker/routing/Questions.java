package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Asks any broker, this one included, a question along its route.
 *
 * <p>A message is lost only when a link goes down, and every broker hears of that. So open
 * questions are simply asked again whenever routes change, and need no timer.
 */
public final class Questions {
  private static final int MAX_HOPS = 255;

  private record Open(Routed question, Consumer<Optional<Routed>> done) {}

  private final Context context;
  private final Topology topology;
  private final Map<Long, Open> open = new LinkedHashMap<>();
  private final Map<Routed.BodyCase, BiConsumer<Routed, Consumer<Routed.Builder>>> responders =
      new EnumMap<>(Routed.BodyCase.class);
  private long lastNumber;

  /** Starts with no responders. */
  public Questions(Context context, Topology topology) {
    this.context = context;
    this.topology = topology;
    // A late answer to this broker's previous life must not fit a new question.
    this.lastNumber = context.random().nextLong(1L << 48);
    Chore repeat = new Chore(context.loop(), () -> List.copyOf(open.values()).forEach(this::send));
    topology.onRoutesChanged(repeat::soon);
  }

  /** Names who answers one kind of question. It is handed the question and a way to reply. */
  public void answer(Routed.BodyCase kind, BiConsumer<Routed, Consumer<Routed.Builder>> responder) {
    responders.put(kind, responder);
  }

  /** Asks, and later calls {@code done} once: with the answer, or empty if it went out of reach. */
  public void ask(Site site, Routed.Builder question, Consumer<Optional<Routed>> done) {
    question.setFrom(topology.self().id()).setTo(site.id()).setQuestion(++lastNumber);
    Open asked = new Open(question.build(), done);
    open.put(lastNumber, asked);
    context.loop().execute(() -> send(asked));
  }

  /** Takes a question or an answer, or passes it on. */
  public void onRouted(Routed routed) {
    if (routed.getTo() != topology.self().id()) {
      Link link = topology.linkToward(routed.getTo());
      if (link != null && routed.getHops() < MAX_HOPS) {
        link.send(Frame.newBuilder().setRouted(routed.toBuilder().setHops(routed.getHops() + 1)));
      }
      return;
    }
    BiConsumer<Routed, Consumer<Routed.Builder>> responder = responders.get(routed.getBodyCase());
    if (responder == null) {
      finish(routed.getQuestion(), Optional.of(routed));
    } else {
      responder.accept(
          routed,
          answer ->
              onRouted(
                  answer
                      .setFrom(routed.getTo())
                      .setTo(routed.getFrom())
                      .setQuestion(routed.getQuestion())
                      .build()));
    }
  }

  private void send(Open asked) {
    if (topology.route(asked.question.getTo()).isPresent()) {
      onRouted(asked.question);
    } else {
      finish(asked.question.getQuestion(), Optional.empty());
    }
  }

  private void finish(long number, Optional<Routed> answer) {
    Open asked = open.remove(number);
    if (asked != null) {
      asked.done.accept(answer);
    }
  }
}

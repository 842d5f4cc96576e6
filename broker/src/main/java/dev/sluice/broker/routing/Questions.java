package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.link.Link;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks any broker, this one included, a question along its route.
 *
 * <p>A message is lost only when a link goes down, and every broker hears of that. So open
 * questions are simply asked again whenever routes change, and need no timer. A question may thus
 * be served twice, and must be safe to. One that waits for something to happen costs nothing
 * meanwhile.
 */
public final class Questions {
  private static final int MAX_HOPS = 255;

  /** A question of this broker's. */
  public interface Asked {
    /** Gives up on it, unless it has been answered. */
    void withdraw();
  }

  private record Open(Packet question, Consumer<Optional<Packet>> done) {}

  private record CallId(long asker, long number) {}

  private final Context context;
  private final Topology topology;
  private final Map<Long, Open> open = new LinkedHashMap<>();
  private final Map<CallId, Call> calls = new LinkedHashMap<>();
  private final Map<Routed.BodyCase, Consumer<Call>> responders =
      new EnumMap<>(Routed.BodyCase.class);

  /**
   * By broker, questions given up while it was out of reach. It may not have noticed that it was.
   */
  private final Map<Long, List<Long>> lapsed = new LinkedHashMap<>();

  private long lastNumber;

  /** Starts with no responders. */
  public Questions(Context context, Topology topology) {
    this.context = context;
    this.topology = topology;
    // A late answer to this broker's previous life must not fit a new question.
    this.lastNumber = context.random().nextLong(1L << 48);
    topology.onRoutesChanged(new Chore(context.loop(), this::onRoutesChanged)::soon);
    responders.put(Routed.BodyCase.WITHDRAW, this::onWithdraw);
  }

  /** Names who answers a small question promptly. It is handed the question and a way to reply. */
  public void answer(Routed.BodyCase kind, BiConsumer<Routed, Consumer<Routed.Builder>> responder) {
    responders.put(kind, call -> responder.accept(call.question().routed(), call::answer));
  }

  /** Names who serves a kind of question that may carry batches, or wait. It may be refused. */
  public void serve(Routed.BodyCase kind, Consumer<Call> responder) {
    responders.put(
        kind,
        call -> {
          if (calls.size() <= context.limits().flowsPerLink()) {
            responder.accept(call);
          } else {
            context.count(Counter.REFUSED_FLOWS);
            call.refuse(
                "'%s' is serving its limit of %d requests"
                    .formatted(topology.self().name(), context.limits().flowsPerLink()));
          }
        });
  }

  /** Asks, and later calls {@code done} once: with the answer, or empty if it went out of reach. */
  public void ask(Site site, Routed.Builder question, Consumer<Optional<Routed>> done) {
    ask(site, question, List.of(), answer -> done.accept(answer.map(Packet::routed)));
  }

  /** Asks with batches. The answer may be a refusal, as from a version that lacks the question. */
  public Asked ask(
      Site site, Routed.Builder question, List<Batch> batches, Consumer<Optional<Packet>> done) {
    long number = ++lastNumber;
    question.setFrom(topology.self().id()).setTo(site.id()).setQuestion(number);
    open.put(number, new Open(new Packet(question.build(), batches, 0), done));
    context.loop().execute(() -> send(number));
    return () -> {
      if (open.remove(number) != null) {
        withdraw(site, number);
      }
    };
  }

  private void withdraw(Site site, long number) {
    ask(site, Routed.newBuilder().setWithdraw(number), answer -> {});
  }

  /** Takes a question or an answer that came by a link, or by none; or passes it on. */
  public void onPacket(Packet packet, @Nullable Link cameBy) {
    Routed routed = packet.routed();
    if (routed.getTo() != topology.self().id()) {
      Link link = topology.linkToward(routed.getTo());
      if (link != null && routed.getHops() < MAX_HOPS) {
        pass(packet, link, bytes -> {});
      }
    } else if (routed.getIsAnswer()) {
      onAnswer(packet);
    } else {
      onQuestion(packet, cameBy);
    }
  }

  private static void pass(Packet packet, Link link, IntConsumer meter) {
    Routed routed = packet.routed();
    Frame frame =
        Frame.newBuilder().setRouted(routed.toBuilder().setHops(routed.getHops() + 1)).build();
    link.connection().send(new Message(frame, packet.batches()), meter);
  }

  /** Refuses a question that may not take its next link, as if its receiver had. */
  public void turnBack(Routed question, String reason) {
    Routed.Builder refusal = Routed.newBuilder().setRefusal(reason);
    context.loop().execute(() -> onPacket(answerTo(question, refusal, List.of()), null));
  }

  private void onAnswer(Packet packet) {
    Routed answer = packet.routed();
    Open asked = open.get(answer.getQuestion());
    if (asked == null || asked.question.routed().getTo() != answer.getFrom()) {
      return;
    }
    try {
      finish(answer.getQuestion(), Optional.of(packet));
    } catch (RuntimeException e) {
      // Thrown on, it would close the link that it came over, which may be the backbone's.
      Site site = topology.site(answer.getFrom());
      if (site == null || site == topology.self() || !site.isEdge()) {
        throw e;
      }
      String message = "Ignored a malformed answer of the edge '%s': %s".formatted(site.name(), e);
      context.count(Counter.EDGE_OVERSTEPS);
      context.report(new Event(Event.Kind.EDGE_OVERSTEPPED, site.name(), message));
    }
  }

  private void onQuestion(Packet packet, @Nullable Link cameBy) {
    Routed routed = packet.routed();
    Site asker = topology.site(routed.getFrom());
    Call call = new Call(this, packet, asker == null ? 0 : asker.instance());
    Call earlier = calls.putIfAbsent(new CallId(routed.getFrom(), routed.getQuestion()), call);
    (earlier == null ? call : earlier).cameBy = cameBy;
    if (earlier == null) {
      responders.getOrDefault(routed.getBodyCase(), this::onUnknown).accept(call);
    }
  }

  private void onUnknown(Call call) {
    call.refuse("'" + topology.self().name() + "' runs a version of Sluice too old for this");
  }

  private void onWithdraw(Call call) {
    Routed routed = call.question().routed();
    abandon(new CallId(routed.getFrom(), routed.getWithdraw()));
    call.answer(Routed.newBuilder());
  }

  private void abandon(CallId id) {
    Call call = calls.remove(id);
    if (call != null) {
      call.abandon();
    }
  }

  void reply(Routed question, Routed.Builder answer, List<Batch> batches) {
    Call call = calls.remove(new CallId(question.getFrom(), question.getQuestion()));
    Packet packet = answerTo(question, answer, batches);
    if (question.getFrom() == topology.self().id()) {
      context.loop().execute(() -> onPacket(packet, null));
      return;
    }
    // A backbone broker takes an edge's answer only on a link that carried the question.
    Link link =
        topology.self().isEdge() && call != null && call.cameBy != null
            ? call.cameBy
            : topology.linkToward(question.getFrom());
    if (link != null) {
      pass(packet, link, call == null ? bytes -> {} : call.meter);
    }
  }

  private static Packet answerTo(Routed question, Routed.Builder answer, List<Batch> batches) {
    answer.setFrom(question.getTo()).setTo(question.getFrom()).setIsAnswer(true);
    return new Packet(answer.setQuestion(question.getQuestion()).build(), batches, 0);
  }

  private void onRoutesChanged() {
    for (Map.Entry<CallId, Call> entry : List.copyOf(calls.entrySet())) {
      Site asker = topology.site(entry.getKey().asker);
      if (asker == null
          || asker.instance() != entry.getValue().askerInstance()
          || !topology.isReachable(asker)) {
        abandon(entry.getKey());
      }
    }
    for (Open asked : List.copyOf(open.values())) {
      Routed question = asked.question.routed();
      if (topology.route(question.getTo()).isEmpty()) {
        lapsed
            .computeIfAbsent(question.getTo(), broker -> new ArrayList<>())
            .add(question.hasWithdraw() ? question.getWithdraw() : question.getQuestion());
      }
      if (question.getTo() != topology.self().id()) {
        send(question.getQuestion());
      }
    }
    for (long broker : List.copyOf(lapsed.keySet())) {
      Site site = topology.site(broker);
      if (site != null && topology.isReachable(site)) {
        lapsed.getOrDefault(broker, List.of()).forEach(number -> withdraw(site, number));
        lapsed.remove(broker);
      }
    }
  }

  private void send(long number) {
    Open asked = open.get(number);
    if (asked != null && topology.route(asked.question.routed().getTo()).isPresent()) {
      onPacket(asked.question, null);
    } else {
      finish(number, Optional.empty());
    }
  }

  private void finish(long number, Optional<Packet> answer) {
    Open asked = open.remove(number);
    if (asked != null) {
      asked.done.accept(answer);
    }
  }
}

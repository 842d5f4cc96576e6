package dev.sluice.broker.join.site;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Origin;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.proto.wire.JoinOutcome;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the sessions at this broker's origins, and hands each its questions. Used on the loop. */
public final class Sessions {
  /** A session outlasts a short outage, so that what it has sent need not be sent again. */
  private static final Duration LEASE = Duration.ofMinutes(10);

  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

  final Services services;
  final Memory memory;
  final JoinLimits limits;
  private final Map<Long, Session> sessions = new LinkedHashMap<>();
  private final Chore sweep;

  /** Starts to serve questions about joins. */
  public Sessions(Services services, Memory memory) {
    this.services = services;
    this.memory = memory;
    this.limits = JoinLimits.of(services.context().limits());
    this.sweep = new Chore(services.context().loop(), this::sweep);
    services.questions().serve(Routed.BodyCase.JOIN_ASK, this::serve);
    // An owner's goodbye can be lost with a route, and its poll would then hold the session for
    // ever.
    Chore returnPolls =
        new Chore(services.context().loop(), () -> sessions.values().forEach(Session::returnPolls));
    services.topology().onRoutesChanged(returnPolls::soon);
    services.log().onTrim(origin -> onTrim());
  }

  /** Returns the number of sessions. */
  public int count() {
    return sessions.size();
  }

  private void serve(Call call) {
    JoinAsk ask = call.question().routed().getJoinAsk();
    Session session = sessions.get(ask.getSession());
    if (session == null && ask.hasOpen()) {
      open(call, ask);
    } else if (session == null || !mayAsk(call, ask, session)) {
      answer(call, JoinAnswer.newBuilder().setForgotten(true), List.of());
    } else if (ask.hasClose()) {
      session.close();
      answer(call, JoinAnswer.newBuilder(), List.of());
    } else if (ask.hasConduct()) {
      conduct(call, ask);
    } else {
      session.serve(call, ask);
    }
  }

  /** The broker that conducts an exchange learns the sessions' ids, but may take no readings. */
  private static boolean mayAsk(Call call, JoinAsk ask, Session session) {
    return call.question().routed().getFrom() == session.owner
        || ask.hasVector()
        || ask.hasSelect();
  }

  private void open(Call call, JoinAsk ask) {
    Origin origin = services.topology().origin(ask.getOpen().getOrigin());
    if (origin == null || origin.site() != services.topology().self()) {
      answer(call, JoinAnswer.newBuilder().setGone(true), List.of());
    } else if (origin.lineage().latest() != ask.getOpen().getEpoch()) {
      answer(call, JoinAnswer.newBuilder().setForgotten(true), List.of());
    } else if (sessions.size() >= limits.sessions()) {
      services.context().count(Counter.REFUSED_QUERIES);
      call.refuse(describe("is serving its limit of " + limits.sessions() + " sides of joins"));
    } else {
      long owner = call.question().routed().getFrom();
      Session session =
          new Session(this, ask.getSession(), owner, services.sharing().relay(origin));
      sessions.put(ask.getSession(), session);
      sweep.after(SWEEP_INTERVAL);
      session.serve(call, ask);
    }
  }

  private void conduct(Call call, JoinAsk ask) {
    // If the other site refuses, the owner conducts the exchange itself, and so hears why.
    Asker asker = new Asker(services, refusal -> {});
    Exchange.conduct(
        asker,
        ask.getConduct(),
        outcome -> {
          JoinOutcome.Builder counted =
              outcome.toBuilder()
                  .setVectorBytes(asker.vectorBytes())
                  .setOtherBytes(asker.otherBytes());
          answer(call, JoinAnswer.newBuilder().setOutcome(counted), List.of());
        });
  }

  static void answer(Call call, JoinAnswer.Builder answer, List<Batch> batches) {
    answer.setQuestionBytes(call.question().wireBytes());
    call.answer(Routed.newBuilder().setJoinAnswer(answer), batches.toArray(new Batch[0]));
  }

  String describe(String predicate) {
    return "'" + services.topology().self().name() + "' " + predicate;
  }

  void remove(long id) {
    sessions.remove(id);
  }

  private void onTrim() {
    sessions.values().stream().filter(Session::isOutworn).toList().forEach(Session::returnPolls);
  }

  private void sweep() {
    sessions.values().stream().filter(s -> s.hasIdledFor(LEASE)).toList().forEach(Session::close);
    if (!sessions.isEmpty()) {
      sweep.after(SWEEP_INTERVAL);
    }
  }
}

package dev.sluice.broker.core;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.client.Failures;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.operator.HopByHop;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.broker.sharing.Sharing;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Probe;
import dev.sluice.proto.wire.Probed;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Routed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Says how a query would be served. Like a subscription, it goes toward each origin hop by hop,
 * until it meets a flow that covers it.
 */
final class Explainer {
  private final Topology topology;
  private final Questions questions;

  private final Sharing sharing;
  private final List<Operators> operators;

  Explainer(Topology topology, Questions questions, Sharing sharing, List<Operators> operators) {

    this.operators = operators;
    this.topology = topology;
    this.questions = questions;
    this.sharing = sharing;
    questions.answer(
        Routed.BodyCase.PROBE,
        (asked, reply) -> reply.accept(Routed.newBuilder().setProbed(probe(asked.getProbe()))));
  }

  void explain(String sql, Principal asker, Consumer<Reply.Builder> reply) {
    Query query;
    try {
      query = Query.parse(sql);
    } catch (QueryException e) {
      reply.accept(Reply.newBuilder().setFailure(Failures.of(e)));
      return;
    }
    Optional<Failure.Builder> denial = Failures.denial(asker, query);
    if (denial.isPresent()) {
      reply.accept(Reply.newBuilder().setFailure(denial.get()));
      return;
    }
    Plan.Builder plan =
        Plan.newBuilder()
            .setStream(query.sources().get(0).toString())
            .setFilter(Descriptions.of(query.where()))
            .setFields(Descriptions.of(query.fields()));
    Runnable send = () -> reply.accept(Reply.newBuilder().setPlan(Redaction.of(plan, asker)));
    for (Operators kind : operators) {
      if (kind instanceof HopByHop && kind.runs(query)) {
        kind.explain(query, plan, () -> {});
      } else if (kind.runs(query)) {
        kind.explain(query, plan, send);
        return;
      }
    }
    List<CompletableFuture<?>> walks = new ArrayList<>();
    for (Origin origin : topology.origins(query.stream())) {
      List<Site> stops = topology.route(origin.site().id()).map(Route::stops).orElse(List.of());
      Plan.Origin.Builder entry = plan.addOriginsBuilder().mergeFrom(topology.describe(origin));
      CompletableFuture<Boolean> walked = new CompletableFuture<>();
      walks.add(walked);
      Probe probe = Probe.newBuilder().setOrigin(origin.id()).setQuery(query.sql()).build();
      walk(probe, stops, entry, () -> walked.complete(true));
    }
    var unused =
        CompletableFuture.allOf(walks.toArray(new CompletableFuture<?>[0]))
            .thenRun(() -> listAlikeOnce(plan))
            .thenRun(send);
  }

  /** A site of several brokers has many origins of a stream, most often served alike. */
  private static void listAlikeOnce(Plan.Builder plan) {
    List<Plan.Origin> origins = plan.getOriginsList().stream().distinct().toList();
    plan.clearOrigins().addAllOrigins(origins);
  }

  private void walk(Probe probe, List<Site> stops, Plan.Origin.Builder entry, Runnable done) {
    if (stops.size() < 2) {
      done.run();
      return;
    }
    questions.ask(
        stops.get(0),
        Routed.newBuilder().setProbe(probe),
        answer -> {
          Probed probed = answer.map(Routed::getProbed).orElse(Probed.getDefaultInstance());
          // What passes between the brokers of one site crosses no link that matters.
          if (probed.hasHop() && !probed.getHop().getFrom().equals(probed.getHop().getTo())) {
            entry.addHops(probed.getHop());
          }
          boolean goesOn = probed.hasHop() && probed.getHop().getAction() != Plan.Hop.Action.SHARE;
          walk(probe, goesOn ? stops.subList(1, stops.size()) : List.of(), entry, done);
        });
  }

  private Probed.Builder probe(Probe probe) {
    Origin origin = topology.origin(probe.getOrigin());
    Link link = origin == null ? null : topology.linkToward(origin.site().id());
    if (origin == null || link == null) {
      return Probed.newBuilder();
    }
    Query query = Query.parse(probe.getQuery());
    for (Operators kind : operators) {
      if (kind instanceof HopByHop hops && kind.runs(query)) {
        Plan.Hop.Builder hop = hops.preview(origin, query);
        return Probed.newBuilder().setHop(hop.setFrom(link.name()).setTo(topology.self().name()));
      }
    }
    Demand demand = Demand.of(query);
    return Probed.newBuilder().setHop(sharing.preview(origin, link, demand));
  }
}

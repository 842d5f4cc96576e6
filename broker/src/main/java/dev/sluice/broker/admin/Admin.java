package dev.sluice.broker.admin;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Clients;
import dev.sluice.broker.client.Failures;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.predicate.query.Statement;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import java.util.function.Consumer;

/**
 * Serves an operator's requests. A client asks again if it reconnects before the reply, so asking
 * twice does no more than asking once.
 */
public final class Admin {
  /** The requests that may wait for other brokers at one time. Past it, a request fails. */
  private static final int MAX_OPEN_REQUESTS = 64;

  private final Topology topology;
  private final Decisions decisions;
  private final Listings listings;
  private final Traffic traffic;
  private final Cancellations cancellations;
  private int openRequests;

  /**
   * Starts to answer other brokers' part in such requests too.
   *
   * @param flows adds this broker's flows to a report
   */
  public Admin(
      Context context,
      Topology topology,
      Questions questions,
      Catalog catalog,
      Clients clients,
      UnmetPeers unmetPeers,
      Consumer<Status.Builder> flows) {
    this.topology = topology;
    this.decisions = new Decisions(topology, catalog, unmetPeers);
    this.listings = new Listings(context, topology, questions, catalog, clients);
    this.traffic = new Traffic(context, topology, questions, flows);
    this.cancellations = new Cancellations(context, topology, questions, clients);
  }

  /** Takes an execute, a forget or a cancel, and replies once, now or later. */
  public void onRequest(Request request, Principal asker, Consumer<Reply.Builder> reply) {
    openRequests++;
    Consumer<Reply.Builder> once = reply.andThen(sent -> openRequests--);
    Answer answer = new Answer(asker, once);
    if (openRequests > MAX_OPEN_REQUESTS) {
      answer.fail("this broker is busy with " + MAX_OPEN_REQUESTS + " statements; try again");
    } else if (request.hasForget()) {
      answer.unless(
          asker.refusalOf("forget a broker"), () -> decisions.forget(request.getForget(), answer));
    } else if (request.hasCancel()) {
      cancellations.cancel(request.getCancel(), answer);
    } else {
      try {
        Statement statement = Statement.parse(request.getExecute().getSql());
        answer.unless(
            Permits.denial(asker, statement),
            () -> execute(statement, request.getExecute().getId(), answer));
      } catch (QueryException e) {
        once.accept(Reply.newBuilder().setFailure(Failures.of(e)));
      }
    }
  }

  private void execute(Statement statement, long request, Answer answer) {
    topology.edgeNotice().ifPresent(answer::notice);
    if (statement instanceof Statement.Create create) {
      decisions.create(create, answer);
    } else if (statement instanceof Statement.Drop drop) {
      decisions.drop(drop, request, answer);
    } else if (statement instanceof Statement.Describe describe) {
      listings.describe(describe.stream(), answer);
    } else if (statement instanceof Statement.ShowStreams) {
      listings.showStreams(answer);
    } else if (statement instanceof Statement.ShowLinks) {
      traffic.showLinks(answer);
    } else if (statement instanceof Statement.ShowFlows) {
      traffic.showFlows(answer);
    } else {
      listings.showSubscriptions(answer);
    }
  }
}

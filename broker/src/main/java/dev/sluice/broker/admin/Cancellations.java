package dev.sluice.broker.admin;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.client.Clients;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Ends a subscription at whichever broker has it. Ids are random enough to name it anywhere. */
final class Cancellations {
  /** A question may come twice, and must get the same answer. */
  private static final int MAX_REMEMBERED = 256;

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Clients clients;
  private final Deque<Long> cancelled = new ArrayDeque<>();

  Cancellations(Context context, Topology topology, Questions questions, Clients clients) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.clients = clients;
    questions.answer(
        Routed.BodyCase.CANCEL_SUBSCRIPTION,
        (asked, reply) -> {
          Site asker = topology.site(asked.getFrom());
          boolean found =
              cancelHere(
                  asked.getCancelSubscription(),
                  Principal.UNRESTRICTED,
                  asker == null ? "?" : asker.name());
          reply.accept(Routed.newBuilder().setAgreed(found));
        });
  }

  void cancel(long id, Answer answer) {
    if (cancelHere(id, answer.asker, topology.self().name())) {
      answer.send(summary(id, List.of(topology.self())));
    } else {
      answer.unless(
          answer.asker.refusalOf("cancel any subscription but its own at this broker"),
          () -> cancelElsewhere(id, answer));
    }
  }

  private void cancelElsewhere(long id, Answer answer) {
    Survey.ask(
        context,
        questions,
        topology.sites(),
        Routed.newBuilder().setCancelSubscription(id),
        result -> {
          List<Site> found = result.agreed();
          if (!found.isEmpty()) {
            answer.send(summary(id, found));
          } else if (result.silent().isEmpty()) {
            answer.refuse("there is no subscription " + id + "; SHOW SUBSCRIPTIONS lists them");
          } else {
            answer.fail(
                "no broker in reach has subscription %d, and %s did not answer"
                    .formatted(id, Answer.names(result.silent())));
          }
        });
  }

  private static String summary(long id, List<Site> sites) {
    return "cancelled subscription " + id + " at " + Answer.names(sites);
  }

  private boolean cancelHere(long id, Principal client, String asker) {
    Optional<Status.Subscriber> ended =
        clients.cancel(id, client, "an operator at '" + asker + "' cancelled the subscription");
    if (ended.isEmpty()) {
      return cancelled.contains(id);
    } else if (cancelled.size() == MAX_REMEMBERED) {
      cancelled.remove();
    }
    cancelled.add(id);
    String message =
        "Subscription %d of %s was cancelled at '%s'".formatted(id, ended.get().getClient(), asker);
    context.report(
        new Event(Event.Kind.SUBSCRIPTION_CANCELLED, Long.toString(id), message)
            .with("query", ended.get().getQuery()));
    return true;
  }
}

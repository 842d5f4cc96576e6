package dev.sluice.broker.join.site;

import dev.sluice.broker.join.site.Asker.Answer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.proto.wire.JoinExchange;
import dev.sluice.proto.wire.JoinExchange.Party;
import dev.sluice.proto.wire.JoinOutcome;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.function.Consumer;

/**
 * The Bloom vector join's three steps: the starter makes a vector, the other selects by it and
 * answers with a vector of what passed, and the starter selects by that.
 *
 * <p>The vectors pass through whichever broker conducts. At the subscriber's, that is the paper's
 * method through the parent; at the starter's, it is the direct one.
 */
public final class Exchange {
  private final Asker asker;
  private final JoinExchange plan;
  private final Consumer<JoinOutcome> done;
  private final JoinOutcome.Builder outcome = JoinOutcome.newBuilder();

  private Exchange(Asker asker, JoinExchange plan, Consumer<JoinOutcome> done) {
    this.asker = asker;
    this.plan = plan;
    this.done = done;
  }

  /** Conducts an exchange from this broker, and later calls {@code done} once. */
  public static void conduct(Asker asker, JoinExchange plan, Consumer<JoinOutcome> done) {
    new Exchange(asker, plan, done).makeVector();
  }

  private void makeVector() {
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    ask.getVectorBuilder()
        .setRange(plan.getStarter().getRange())
        .setShape(plan.getOut())
        .setOneIn(plan.getTrialOneIn());
    ask(plan.getStarter(), ask, List.of(), this::selectAtOther);
  }

  private void selectAtOther(Answer vector) {
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    JoinAsk.Select.Builder select =
        ask.getSelectBuilder()
            .setRange(plan.getOther().getRange())
            .setShape(plan.getOut())
            .setTrial(plan.getTrialOneIn() > 0);
    if (plan.hasBack()) {
      select.setBack(plan.getBack());
    }
    ask(plan.getOther(), ask, vector.batches(), this::selectAtStarter);
  }

  private void selectAtStarter(Answer selected) {
    outcome.setProbed(selected.body().getProbed()).setOtherQueued(selected.body().getQueued());
    if (selected.batches().isEmpty()) {
      done.accept(outcome.setStarterSelected(outcome.getProbed().getRows() == 0).build());
      return;
    }
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    ask.getSelectBuilder().setRange(plan.getStarter().getRange()).setShape(plan.getBack());
    ask(
        plan.getStarter(),
        ask,
        selected.batches(),
        last ->
            done.accept(
                outcome
                    .setStarterSelected(true)
                    .setStarterQueued(last.body().getQueued())
                    .build()));
  }

  private void ask(Party party, JoinAsk.Builder ask, List<Batch> batches, Consumer<Answer> next) {
    asker.ask(
        party.getBroker(),
        ask.setSession(party.getSession()),
        batches,
        answer -> {
          if (answer.isPresent() && !answer.get().body().getForgotten()) {
            next.accept(answer.get());
          } else {
            long forgotten = answer.isPresent() ? party.getSession() : 0;
            done.accept(JoinOutcome.newBuilder().setBrokenBy(forgotten).build());
          }
        });
  }
}

package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Context;
import dev.sluice.proto.wire.Routed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Puts one question to many brokers, and waits only so long: a dead link may not be known yet. */
public final class Survey {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Who answered what, and who did not; both in the order of their names. */
  public record Result(Map<Site, Routed> answers, List<Site> silent) {
    /** Returns those who answered yes. */
    public List<Site> agreed() {
      return answers.entrySet().stream()
          .filter(answer -> answer.getValue().getAgreed())
          .map(Map.Entry::getKey)
          .toList();
    }
  }

  private final List<Site> sites;
  private final Consumer<Result> done;
  private final Map<Site, Routed> answers = new HashMap<>();
  private final List<Questions.Asked> asked = new ArrayList<>();
  private int awaited;
  private boolean finished;

  private Survey(Collection<Site> sites, Consumer<Result> done) {
    this.sites = sites.stream().distinct().sorted(Comparator.comparing(Site::name)).toList();
    this.done = done;
    this.awaited = this.sites.size();
  }

  /** Asks each broker, and later calls {@code done} once. */
  public static void ask(
      Context context,
      Questions questions,
      Collection<Site> sites,
      Routed.Builder question,
      Consumer<Result> done) {
    Survey survey = new Survey(sites, done);
    for (Site site : survey.sites) {
      survey.asked.add(
          questions.ask(site, question.clone(), List.of(), answer -> survey.take(site, answer)));
    }
    context.loop().schedule(sites.isEmpty() ? Duration.ZERO : PATIENCE, survey::finish);
  }

  private void take(Site site, Optional<Packet> answer) {
    answer
        .map(Packet::routed)
        .filter(routed -> !routed.hasRefusal())
        .ifPresent(routed -> answers.put(site, routed));
    if (--awaited == 0) {
      finish();
    }
  }

  private void finish() {
    if (!finished) {
      finished = true;
      asked.forEach(Questions.Asked::withdraw);
      Map<Site, Routed> inOrder = new LinkedHashMap<>();
      sites.stream()
          .filter(answers::containsKey)
          .forEach(site -> inOrder.put(site, answers.get(site)));
      answers.clear();
      done.accept(
          new Result(inOrder, sites.stream().filter(site -> !inOrder.containsKey(site)).toList()));
    }
  }
}

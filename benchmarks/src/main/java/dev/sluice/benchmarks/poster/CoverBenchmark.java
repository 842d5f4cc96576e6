package dev.sluice.benchmarks.poster;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.match.Workload;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.matching.Access;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.stream.IntStream;

/** What it costs one link's cover to take in many subscriptions, and how much it then keeps. */
public final class CoverBenchmark implements Benchmark {
  private static final long REPEAT_NANOS = 100_000_000;

  @Override
  public String name() {
    return "cover";
  }

  @Override
  public List<String> jvmFlags() {
    return List.of("-Xms1g", "-Xmx1g");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    int population = quick ? 2000 : 100_000;
    for (Workload workload : Workload.values()) {
      List<Demand> demands =
          IntStream.range(0, 2 * population)
              .mapToObj(i -> demand(workload, population, i))
              .toList();
      List<Demand> first = demands.subList(0, population);
      List<Batch> readings = workload.readings(17, 1024);
      report.note(workload + ", " + Figure.format(population) + " subscriptions");

      Cover cover = new Cover();
      report.show("  widen in one call", seconds(() -> cover.widen(first)));
      report.show("  its SQL", Figure.of(" B", cover.sql().length()));
      report.show("  select", ((Selection) cover::select).rate(readings, REPEAT_NANOS));
      report.show(
          "  as many again",
          seconds(() -> cover.widen(demands.subList(population, demands.size()))));
      Cover sampled = new Cover();
      sampled.sample(readings.get(0));
      report.show(
          "  one by one, with a sample",
          seconds(() -> first.forEach(demand -> sampled.widen(List.of(demand)))));

      // Its subscriptions together want nearly every reading, so surplus shows only with fewer.
      List<Demand> few = first.subList(0, Math.max(population / 20, 2000));
      showShares(report, few, readings);
      showShares(report, first, readings);
    }
  }

  private static void showShares(Report report, List<Demand> demands, List<Batch> readings) {
    List<Batch> unseen = readings.subList(1, readings.size());
    Disjunction exact =
        new Disjunction(demands.stream().flatMap(demand -> demand.terms().stream()).toList());
    Cover blind = new Cover();
    Cover sampled = new Cover();
    sampled.sample(readings.get(0));
    blind.widen(demands);
    sampled.widen(demands);
    report.note(
        "  %s want %.1f%% of the stream; the cover keeps %.1f%%, or %.1f%% with a sample"
            .formatted(
                Figure.format(demands.size()),
                Selection.of(exact, Access.INDEX, true).percentKept(unseen),
                ((Selection) blind::select).percentKept(unseen),
                ((Selection) sampled::select).percentKept(unseen)));
  }

  private static Demand demand(Workload workload, int population, int number) {
    Expr condition = workload.filter(population, number).condition();
    return new Demand(Terms.of(condition), FieldSet.of(condition));
  }

  private static Figure seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return Figure.of(" s", (System.nanoTime() - start) / 1e9);
  }
}

package dev.sluice.benchmarks.poster;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.poster.Results.Line;
import dev.sluice.benchmarks.poster.Setting.Sweep;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.matching.Access;
import dev.sluice.predicate.matching.Algorithm;
import dev.sluice.predicate.matching.Disjunct;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.matching.Matching;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.List;

/**
 * The poster's two experiments, as a predicate's disjuncts and dimensions grow: the time, matches
 * and surplus of each matching algorithm, and standard against index-based evaluation. A full run
 * draws the plots in the docs again.
 */
public final class PosterBenchmark implements Benchmark {
  private static final int QUERIES = 1000;
  private static final int BATCHES = 32;
  private static final long REPEAT_NANOS = 30_000_000;

  @Override
  public String name() {
    return "poster";
  }

  @Override
  public List<String> jvmFlags() {
    return List.of("-Xms1g", "-Xmx1g", "-Djava.awt.headless=true");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    if (!quick) {
      // So that the first settings do not run in the interpreter.
      new Experiments(2 * REPEAT_NANOS).run(Setting.sweeps(true));
    }
    Experiments done = new Experiments(quick ? 0 : REPEAT_NANOS);
    done.run(Setting.sweeps(quick));
    List.of(done.time, done.matches, done.surplus, done.evaluation).forEach(r -> r.print(report));
    if (!quick) {
      Plots.write(done.time, "matching-time", true);
      Plots.write(done.matches, "matching-found", false);
      Plots.write(done.surplus, "matching-surplus", false);
      Plots.write(done.evaluation, "evaluation", true);
    }
  }

  private static final class Experiments {
    private final Results time = new Results("Microseconds to match a query, and widen if need be");
    private final Results matches = new Results("Queries found implied, in percent");
    private final Results surplus = new Results("Surplus after widening, in percent of the stream");
    private final Results evaluation = new Results("Readings evaluated a second");
    private final long repeatNanos;

    Experiments(long repeatNanos) {
      this.repeatNanos = repeatNanos;
    }

    void run(List<Sweep> sweeps) throws Exception {
      for (Sweep sweep : sweeps) {
        for (Setting setting : sweep.settings()) {
          List<Batch> readings = setting.readings(BATCHES);
          match(sweep, setting, readings);
          evaluate(sweep, setting, readings);
        }
      }
    }

    private void match(Sweep sweep, Setting setting, List<Batch> readings) throws Exception {
      List<Term> queries = setting.queries(QUERIES);
      for (Algorithm algorithm : Algorithm.values()) {
        for (Access access : Access.values()) {
          Line line = new Line(algorithm.name(), access);
          Matching matching = new Matching(algorithm, access, false, Matching.DEFAULT_MAX_SPLITS);
          time.add(sweep, line, micros(matching, setting, queries));
          Disjunction predicate = new Disjunction(setting.predicate());
          long found = queries.stream().filter(q -> matching.implies(q, predicate)).count();
          matches.add(sweep, line, 100.0 * found / queries.size());
          if (algorithm != Algorithm.QC) {
            surplus.add(sweep, line, surplus(matching, setting, readings));
          }
        }
      }
      for (Access access : Access.values()) {
        Matching matching = new Matching(Algorithm.EM, access, true, Matching.DEFAULT_MAX_SPLITS);
        time.add(sweep, new Line("QC then EM", access), micros(matching, setting, queries));
      }
    }

    /** Times each query against the same predicate: widening is undone, off the clock. */
    private double micros(Matching matching, Setting setting, List<Term> queries) throws Exception {
      Undo undo = new Undo();
      Disjunction predicate = new Disjunction(undo);
      setting.predicate().forEach(predicate::add);
      undo.forget();
      return Figure.measure(
              " µs",
              1,
              3,
              () -> {
                long nanos = 0;
                int count = 0;
                while (count < QUERIES / 10 || nanos < repeatNanos) {
                  List<Term> query = List.of(queries.get(count++ % queries.size()));
                  long start = System.nanoTime();
                  matching.widen(predicate, query);
                  nanos += System.nanoTime() - start;
                  undo.restore(predicate);
                }
                return nanos / 1e3 / count;
              })
          .median();
    }

    /** Widens by as many queries as there are disjuncts, and counts what nobody asked for. */
    private static double surplus(Matching matching, Setting setting, List<Batch> readings) {
      Disjunction widened = new Disjunction(setting.predicate());
      Disjunction wanted = new Disjunction(setting.predicate());
      for (Term query : setting.queries(setting.disjuncts())) {
        matching.widen(widened, List.of(query));
        wanted.add(query);
      }
      double surplus =
          Selection.of(widened, Access.INDEX, true).percentKept(readings)
              - Selection.of(wanted, Access.INDEX, true).percentKept(readings);
      if (surplus < 0) {
        throw new IllegalStateException(matching + " lost readings at " + setting);
      }
      return surplus;
    }

    private void evaluate(Sweep sweep, Setting setting, List<Batch> readings) throws Exception {
      Disjunction predicate = new Disjunction(setting.predicate());
      List<Batch> checked = readings.subList(0, 2);
      double expected = Selection.of(predicate, Access.SCAN, false).percentKept(checked);
      for (boolean shortCircuit : new boolean[] {true, false}) {
        for (Access access : Access.values()) {
          Line line = new Line(shortCircuit ? "short-circuit" : "in full", access);
          Selection selection = Selection.of(predicate, access, shortCircuit);
          if (selection.percentKept(checked) != expected) {
            throw new IllegalStateException(line + " differs from the full scan at " + setting);
          }
          evaluation.add(sweep, line, selection.rate(readings, repeatNanos).median());
        }
      }
    }
  }

  /** Remembers how a predicate has changed, to put it back. */
  private static final class Undo implements Disjunction.Listener {
    private final List<Disjunct> added = new ArrayList<>();
    private final List<Disjunct> removed = new ArrayList<>();

    @Override
    public void added(Disjunct disjunct) {
      added.add(disjunct);
    }

    @Override
    public void removed(Disjunct disjunct) {
      removed.add(disjunct);
    }

    void restore(Disjunction predicate) {
      List<Disjunct> lost = List.copyOf(removed);
      List.copyOf(added).forEach(predicate::remove);
      lost.forEach(disjunct -> predicate.add(disjunct.term()));
      forget();
    }

    void forget() {
      added.clear();
      removed.clear();
    }
  }
}

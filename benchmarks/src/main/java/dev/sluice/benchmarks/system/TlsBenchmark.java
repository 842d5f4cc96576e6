package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.rig.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * {@link StreamBenchmark}'s work, with TLS and without. Their trials take turns, since the machine
 * drifts by more than the difference.
 */
public final class TlsBenchmark implements ClientsBenchmark {
  @Override
  public String name() {
    return "tls";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Race race = Race.oneToOne(quick);
    try (Rig one = new Rig();
        Rig other = new Rig()) {
      Callable<Double> secured = race.warmUp(Sluice.secured(one));
      Callable<Double> plain = race.warmUp(Sluice.alone(other));
      List<Double> with = new ArrayList<>();
      List<Double> without = new ArrayList<>();
      for (int i = 0; i < (quick ? 5 : 9); i++) {
        with.add(secured.call());
        without.add(plain.call());
      }
      report.compare(
          "stream, with TLS",
          Figure.of("/s", with),
          "without",
          Figure.of("/s", without),
          Target.atLeast(0.8));
    }
  }
}

package dev.sluice.benchmarks.wide;

import static dev.sluice.benchmarks.wide.Door.Kind.SDK;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.RealData;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.system.ClientsBenchmark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Odd inputs, from a publisher at one broker to a subscriber at the next, at a usual size and at
 * ten times it. The time should grow no faster than the size, and no interface should take ten
 * times as long as the SDK.
 */
public final class ShapesBenchmark implements ClientsBenchmark {
  private static final int GROWTH = 10;
  private static final int MAX_REPEATS = 10;
  private static final String A_TENTH = "a tenth as many";
  private static final int REAL_TARGETS = 2 * Door.Kind.values().length - 1;
  private static final Target LINEAR = Target.atMost(15);
  private static final Target TENFOLD = Target.atMost(10);

  /** Two linked brokers. */
  private record Pair(Doors site, Doors hq) {
    static Pair start(Rig rig) throws Exception {
      Doors hq = new Doors(rig, "hq", List.of(), false);
      Doors site = new Doors(rig, "site", List.of(hq.broker.port()), false);
      hq.broker.awaitNetworkOf(2);
      return new Pair(site, hq);
    }
  }

  private int streams;

  @Override
  public String name() {
    return "shapes";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    List<Shape> shapes = new ArrayList<>(Shape.GENERATED);
    RealData.find(RealFile.ALL.get(0).name(), report, "real files", REAL_TARGETS)
        .map(Path::getParent)
        .ifPresent(folder -> shapes.add(0, Shape.real(folder)));
    double budgetSeconds = quick ? 0.5 : 1.5;
    try (Rig rig = new Rig()) {
      Pair pair = Pair.start(rig);
      for (Shape shape : shapes) {
        measure(report, pair, shape, budgetSeconds);
      }
    }
    if (Report.wants(row(Shape.MOST_STREAMS, SDK))) {
      measureMostStreams(report, quick);
    }
  }

  private void measure(Report report, Pair pair, Shape shape, double budgetSeconds)
      throws Exception {
    List<Door.Kind> doors =
        shape.doors().stream().filter(door -> Report.wants(row(shape, door))).toList();
    if (doors.isEmpty()) {
      return;
    }
    List<Load> usual = shape.maker().loads(shape.usualSize());
    List<Load> large = shape.maker().loads(GROWTH * shape.usualSize());
    @Nullable Figure sdk = null;
    for (Door.Kind door : doors) {
      if (door != Door.Kind.COMMAND) { // Its processes are always new.
        var unused = seconds(pair, shape, door, usual);
      }
      Figure before = mean(budgetSeconds, () -> seconds(pair, shape, door, usual));
      Figure after = mean(budgetSeconds, () -> seconds(pair, shape, door, large));
      report.compare(row(shape, door), after, A_TENTH, before, LINEAR);
      if (door == SDK) {
        sdk = after;
      } else if (sdk != null) {
        report.compare(row(shape, door), after, "SDK", sdk, TENFOLD);
      }
    }
  }

  private void measureMostStreams(Report report, boolean quick) throws Exception {
    Shape shape = Shape.MOST_STREAMS;
    if (quick) {
      report.skip(row(shape, SDK), "too long for a quick run");
      return;
    }
    Figure before = onNewBrokers(shape, shape.usualSize());
    Figure after = onNewBrokers(shape, GROWTH * shape.usualSize());
    report.compare(row(shape, SDK), after, A_TENTH, before, LINEAR);
  }

  private Figure onNewBrokers(Shape shape, int size) throws Exception {
    try (Rig rig = new Rig()) {
      return Figure.of(" s", seconds(Pair.start(rig), shape, SDK, shape.maker().loads(size)));
    }
  }

  /**
   * Runs a trial at least once, and again while the time allowed is not spent. It takes the mean,
   * since the median of short trials would not pay for collecting their garbage.
   */
  private static Figure mean(double budgetSeconds, Callable<Double> trial) throws Exception {
    double spent = 0;
    int trials = 0;
    for (; spent < budgetSeconds && trials < MAX_REPEATS; trials++) {
      spent += trial.call();
    }
    return Figure.of(" s", spent / trials);
  }

  private static String row(Shape shape, Door.Kind door) {
    return String.format(Locale.ROOT, "%,d %s, %s", GROWTH * shape.usualSize(), shape.name(), door);
  }

  /** Times subscribing, publishing and delivering, on new streams, and checks the rows. */
  @SuppressWarnings("try") // A subscription needs only to be closed.
  private double seconds(Pair pair, Shape shape, Door.Kind door, List<Load> loads)
      throws Exception {
    String prefix = "s" + ++streams;
    List<String> queries =
        loads.stream()
            .map(load -> "SELECT * FROM " + door.source(prefix + load.stream()))
            .distinct()
            .toList();
    Door in = pair.site.toPublish(door);
    Door out = pair.hq.toSubscribe(shape.manner() == Shape.Manner.CROWD ? SDK : door);
    Digest expected = Load.digestOf(loads);
    Answer answer = new Answer();
    long startNanos = System.nanoTime();
    long nanos;
    try (AutoCloseable subscription = out.subscribe(queries, answer)) {
      if (shape.manner() == Shape.Manner.SINGLY) {
        in.trickle(prefix, loads.get(0), answer::await);
      } else {
        in.publish(prefix, loads);
      }
      answer.await(expected.rows());
      nanos = System.nanoTime() - startNanos;
    }
    answer.require(expected, row(shape, door));
    return nanos / 1e9;
  }
}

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
import org.jspecify.annotations.Nullable;

/**
 * Odd inputs, from a publisher at one broker to a subscriber at the next, at a usual size and at
 * ten times it. The time should grow no faster than the size, and no interface should take ten
 * times as long as the SDK.
 */
public final class ShapesBenchmark implements ClientsBenchmark {
  private static final int GROWTH = 10;
  private static final int REAL_TARGETS = 2 * Door.Kind.values().length - 1;
  private static final Target LINEAR = Target.atMost(15);
  private static final Target TENFOLD = Target.atMost(10);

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
    try (Rig rig = new Rig()) {
      Doors hq = new Doors(rig, "hq", List.of(), false);
      Doors site = new Doors(rig, "site", List.of(hq.broker.port()), false);
      hq.broker.awaitNetworkOf(2);
      for (Shape shape : shapes) {
        measure(report, site, hq, shape, quick ? 1 : 3);
      }
    }
  }

  private void measure(Report report, Doors site, Doors hq, Shape shape, int repeats)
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
      Figure before = Figure.measure(" s", 1, repeats, () -> seconds(site, hq, shape, door, usual));
      Figure after = Figure.measure(" s", 0, 1, () -> seconds(site, hq, shape, door, large));
      report.compare(row(shape, door), after, "a tenth as many", before, LINEAR);
      if (door == SDK) {
        sdk = after;
      } else if (sdk != null) {
        report.compare(row(shape, door), after, "SDK", sdk, TENFOLD);
      }
    }
  }

  private static String row(Shape shape, Door.Kind door) {
    return String.format(Locale.ROOT, "%,d %s, %s", GROWTH * shape.usualSize(), shape.name(), door);
  }

  /** Times subscribing, publishing and delivering, on new streams, and checks the rows. */
  @SuppressWarnings("try") // A subscription needs only to be closed.
  private double seconds(Doors site, Doors hq, Shape shape, Door.Kind door, List<Load> loads)
      throws Exception {
    String prefix = "s" + ++streams;
    List<String> queries =
        loads.stream()
            .map(load -> "SELECT * FROM " + door.source(prefix + load.stream()))
            .distinct()
            .toList();
    Door in = site.toPublish(door);
    Door out = hq.toSubscribe(shape.manner() == Shape.Manner.CROWD ? SDK : door);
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

package dev.sluice.benchmarks.wide;

import static dev.sluice.benchmarks.wide.Door.Kind.COMMAND;
import static dev.sluice.benchmarks.wide.Door.Kind.HTTP;
import static dev.sluice.benchmarks.wide.Door.Kind.MQTT;
import static dev.sluice.benchmarks.wide.Door.Kind.SDK;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.system.ClientsBenchmark;
import java.util.ArrayList;
import java.util.List;

/**
 * Each feature through each interface, with and without TLS, at one broker. No interface should be
 * ten times slower than the SDK.
 */
public final class FeaturesBenchmark implements ClientsBenchmark {
  private static final int READINGS = 100_000;
  private static final Target A_TENTH = Target.atLeast(0.1);

  /** How readings go in and rows come out, live or from the log. */
  private record Way(Door.Kind in, Door.Kind out, boolean replay) {
    static Way live(Door.Kind in, Door.Kind out) {
      return new Way(in, out, false);
    }

    String label() {
      return in == SDK ? "to " + out : "from " + in;
    }
  }

  /** Rows that are held against one figure of the SDK's. */
  private record Group(String name, Feature feature, List<Way> ways) {}

  private int streams;

  @Override
  public String name() {
    return "features";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    List<Load> loads = List.of(Load.of("", Feature.EVERYTHING.rows(READINGS)));
    for (boolean tls : List.of(false, true)) {
      try (Rig rig = new Rig()) {
        Doors doors = new Doors(rig, "solo", List.of(), tls);
        for (Group group : groups()) {
          compare(report, doors, loads, group, tls ? ", TLS" : "", quick ? 1 : 3);
        }
      }
    }
  }

  /**
   * A message's fields are read only when a query names them, so each feature is also timed from
   * MQTT. The other interfaces store the batches that the SDK does.
   */
  private static List<Group> groups() {
    List<Group> groups = new ArrayList<>();
    for (Feature feature : Feature.ALL) {
      List<Way> ways = new ArrayList<>();
      List.of(COMMAND, HTTP, MQTT).forEach(out -> ways.add(Way.live(SDK, out)));
      List<Door.Kind> inlets =
          feature.equals(Feature.EVERYTHING) ? List.of(COMMAND, HTTP, MQTT) : List.of(MQTT);
      inlets.forEach(in -> ways.add(Way.live(in, SDK)));
      groups.add(new Group(feature.name(), feature, ways));
    }
    List<Way> replays =
        List.of(new Way(SDK, COMMAND, true), new Way(SDK, HTTP, true), new Way(MQTT, SDK, true));
    groups.add(new Group("replay", Feature.EVERYTHING, replays));
    return groups;
  }

  private void compare(
      Report report, Doors doors, List<Load> loads, Group group, String suffix, int repeats)
      throws Exception {
    List<Way> ways =
        group.ways.stream().filter(way -> Report.wants(row(group, way, suffix))).toList();
    if (ways.isEmpty()) {
      return;
    }
    Trial trial = new Trial(doors, loads, group.feature);
    Way sdkAlone = new Way(SDK, SDK, ways.get(0).replay);
    Figure sdk = Figure.measure("/s", 1, repeats, () -> trial.rate(sdkAlone));
    for (Way way : ways) {
      Figure rate = Figure.measure("/s", 0, repeats, () -> trial.rate(way));
      report.compare(row(group, way, suffix), rate, "SDK", sdk, A_TENTH);
    }
  }

  private static String row(Group group, Way way, String suffix) {
    return group.name + " " + way.label() + suffix;
  }

  /** Runs one feature over a new stream each time, and checks its rows. */
  private final class Trial {
    private final Doors doors;
    private final List<Load> loads;
    private final Feature feature;
    private final Digest expected;

    Trial(Doors doors, List<Load> loads, Feature feature) throws Exception {
      this.doors = doors;
      this.loads = loads;
      this.feature = feature;
      this.expected = Digest.of(feature.rows(READINGS));
    }

    /** Returns the readings a second from the first publish, or a replay's first row, on. */
    @SuppressWarnings("try") // A subscription needs only to be closed.
    double rate(Way way) throws Exception {
      String stream = "s" + ++streams;
      String source = way.in.source(stream);
      doors.execute("CREATE STREAM %s WITH (time = '%s')".formatted(source, Feature.TIME));
      Door in = doors.toPublish(way.in);
      Door out = doors.toSubscribe(way.out);
      String query = feature.over(source);
      Answer answer = new Answer();
      if (way.replay) {
        in.publish(stream, loads);
      }
      long nanos;
      try (AutoCloseable subscription =
          way.replay ? out.replay(query, answer) : out.subscribe(List.of(query), answer)) {
        long startNanos = System.nanoTime();
        if (!way.replay) {
          in.publish(stream, loads);
        }
        answer.await(expected.rows());
        nanos = System.nanoTime() - (way.replay ? answer.firstRowNanos() : startNanos);
      }
      answer.require(expected, feature.name() + " " + way.label());
      return READINGS * 1e9 / nanos;
    }
  }
}

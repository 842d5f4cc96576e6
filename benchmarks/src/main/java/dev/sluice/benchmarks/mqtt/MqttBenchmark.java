package dev.sluice.benchmarks.mqtt;

import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.mqtt.Load.Shape;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.system.ClientsBenchmark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** MQTT beside Mosquitto. Sluice syncs every message to disk; Mosquitto keeps them in memory. */
public final class MqttBenchmark implements ClientsBenchmark {
  private static final String MOSQUITTO = "mosquitto";
  private static final Duration TRIAL = Duration.ofSeconds(1);
  private static final int DEVICES = 5000;

  /** The fastest settings found. By default it sends 20 at a time, and drops past 1,000 queued. */
  private static final String MOSQUITTO_SETTINGS =
      """
      listener %d %s
      allow_anonymous true
      persistence false
      max_inflight_messages 1000
      max_queued_messages 0
      set_tcp_nodelay false
      sys_interval 0
      log_dest none
      """;

  /** Measures the broker on a port. */
  private interface Trial {
    Figure run(int port) throws Exception;
  }

  @Override
  public String name() {
    return "mqtt";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    compare(report, "QoS 1, 100 to 1", rate(new Shape(1, 100, 1, false)), Target.atLeast(2));
    compare(report, "QoS 0, 100 to 1", rate(new Shape(0, 100, 1, false)), Target.atLeast(1));
    if (quick) {
      return;
    }
    compare(report, "QoS 1, 100 to nobody", rate(new Shape(1, 100, 0, false)), null);
    compare(report, "QoS 1, 100 to 1 lasting", rate(new Shape(1, 100, 1, true)), null);
    compare(report, "QoS 0, 1 to 100", rate(new Shape(0, 1, 100, false)), null);
    compare(
        report,
        DEVICES + " devices reconnect",
        port -> Figure.measure(" s", 1, 3, () -> Crowd.secondsToConnect(port, DEVICES)),
        null);
  }

  private static Trial rate(Shape shape) {
    return port -> {
      try (Load load = new Load(port, shape)) {
        return Figure.measure("/s", 4, 3, () -> load.run(TRIAL));
      }
    };
  }

  private static void compare(Report report, String row, Trial trial, @Nullable Target target)
      throws Exception {
    Figure ours = onSluice(trial);
    Optional<Path> program = Rig.find(MOSQUITTO);
    if (program.isEmpty()) {
      report.show(row, ours);
      report.skip(row + ", Mosquitto", target == null ? 0 : 1, MOSQUITTO + " is not installed");
    } else if (target == null) {
      report.show(row, ours, "Mosquitto", onMosquitto(program.get(), trial));
    } else {
      report.compare(row, ours, "Mosquitto", onMosquitto(program.get(), trial), target);
    }
  }

  private static Figure onSluice(Trial trial) throws Exception {
    try (Rig rig = new Rig()) {
      int port = Rig.freePort();
      SluiceBroker.start(rig, "site", List.of(), "--mqtt", Rig.HOST + ":" + port);
      Rig.await("the MQTT door to open", () -> Rig.isListening(port));
      return trial.run(port);
    }
  }

  private static Figure onMosquitto(Path program, Trial trial) throws Exception {
    try (Rig rig = new Rig()) {
      int port = Rig.freePort();
      Path settings = rig.file("mosquitto.conf");
      Files.writeString(settings, MOSQUITTO_SETTINGS.formatted(port, Rig.HOST));
      rig.serve(MOSQUITTO, port, new ProcessBuilder(program.toString(), "-c", settings.toString()));
      return trial.run(port);
    }
  }
}

package dev.sluice.benchmarks.filters;

import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A data folder that holds a table some number of times. Each use starts its brokers afresh. */
final class Store {
  private static final String NOTHING = "SELECT id FROM nothing WHERE id > 0";

  private final Rig rig;
  private final Path table;
  private final Path rows;
  private final Path nothing;
  private int copies;
  private int port;

  Store(Rig rig, List<Flight> flights) throws Exception {
    this.rig = rig;
    this.table = rig.file("flights.csv");
    this.rows = rig.file("rows");
    this.nothing = Files.writeString(rig.file("nothing.sql"), NOTHING);
    Files.write(
        table,
        Stream.concat(Stream.of(Flight.HEADER), flights.stream().map(Flight::line)).toList());
  }

  /** Returns the file of the rows that {@link #ask} last had. */
  Path rows() {
    return rows;
  }

  /** Publishes the table as {@code flights} until it is there so many times. */
  void fillTo(int wanted) throws Exception {
    if (copies == wanted) {
      return;
    }
    withBrokers(
        false,
        () -> {
          for (; copies < wanted; copies++) {
            time(List.of("pub", "flights", table.toString(), "--time=time_hour"));
          }
          return 0.0;
        });
  }

  /**
   * Returns the seconds that a one-time {@code sub} takes beyond start-up, which is the time of the
   * same command with one query on an empty stream. That runs twice, so that the time taken off
   * holds none of the broker's own first steps. On a machine so busy that nothing is left, the
   * result is NaN, which meets no target.
   */
  double ask(boolean acrossLink, String... arguments) throws Exception {
    String idle = arguments[0].startsWith("--file") ? "--file=" + nothing : NOTHING;
    return withBrokers(
        acrossLink,
        () -> {
          sub(idle);
          double startUp = sub(idle);
          double seconds = sub(arguments) - startUp;
          return seconds > 0 ? seconds : Double.NaN;
        });
  }

  private double withBrokers(boolean acrossLink, Callable<Double> work) throws Exception {
    List<Server> servers = new ArrayList<>();
    SluiceBroker broker = SluiceBroker.start(rig, "site", List.of());
    servers.add(rig.lastServer());
    if (acrossLink) {
      broker = SluiceBroker.start(rig, "hq", List.of(broker.port()));
      servers.add(rig.lastServer());
      broker.awaitNetworkOf(2);
    }
    port = broker.port();
    double result = work.call();
    for (Server server : servers) {
      rig.end(server, false);
      Rig.await("a broker to stop", () -> ProcessHandle.of(server.pid()).isEmpty());
    }
    return result;
  }

  private double sub(String... arguments) throws Exception {
    return time(
        Stream.concat(Stream.of("sub", "--from=start", "--to=now"), Stream.of(arguments)).toList());
  }

  private double time(List<String> arguments) throws Exception {
    List<String> command = new ArrayList<>(arguments);
    command.add(0, Report.checkout().resolve("bin/sluice").toString());
    command.add("--broker=" + Rig.HOST + ":" + port);
    Path errors = rig.file("errors");
    Files.deleteIfExists(rows);
    long start = System.nanoTime();
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(rows.toFile())
            .redirectError(errors.toFile())
            .start();
    rig.own(process::destroy);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(command + " failed:\n" + Files.readString(errors));
    }
    return (System.nanoTime() - start) / 1e9;
  }
}

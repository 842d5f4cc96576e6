package dev.sluice.cli.demo;

import static dev.sluice.cli.demo.Demo.AIRPORT;
import static dev.sluice.cli.demo.Demo.HQ;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.cli.logs.LogLevel;
import dev.sluice.cli.logs.Logs;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.StopSignals;
import dev.sluice.client.Publisher;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sluice demo}. */
@Command(
    name = "demo",
    description = "Run three brokers on real readings, and show the bytes saved.",
    footer = {"", "Examples:", "  sluice demo", "  sluice demo --keep"})
public final class DemoCommand implements Callable<Integer> {
  private static final long PUBLISH_EVERY_MILLIS = 100;

  @Option(names = "--keep", description = "Keep it running, with the sensor still publishing.")
  private boolean keep;

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public DemoCommand(Console console) {
    this.console = console;
  }

  @Override
  @SuppressWarnings("try") // The signals need only to be closed.
  public Integer call() throws IOException, InterruptedException {
    // Links come and go by design here; the brokers' news of that would bury the report.
    Logs.start(console, LogLevel.ERROR);
    CountDownLatch stop = new CountDownLatch(1);
    try (StopSignals unused = StopSignals.onStop(stop::countDown);
        Chain chain = new Chain()) {
      List<Reading> weather = Weather.read();
      new Demo(chain, weather, console).run();
      if (keep) {
        console.println(suggestions(chain.console(HQ), chain.address(HQ)));
        Publisher sensor = chain.at(AIRPORT).publisher(Question.STREAM);
        for (long i = 0; !stop.await(PUBLISH_EVERY_MILLIS, MILLISECONDS); i++) {
          sensor.publish(weather.get((int) (i % weather.size())));
        }
      }
    }
    return Exit.OK;
  }

  private static String suggestions(String console, String address) {
    return """

    Still running, with ten readings a second, until Ctrl-C.
        The console is at %s
        Try, in another terminal:

      export SLUICE_BROKER=%s
      sluice sub "SELECT time_hour, temp, wind_speed FROM weather WHERE wind_speed > 10"
      sluice explain "SELECT temp FROM weather WHERE temp > 98"
      sluice status"""
        .formatted(console, address);
  }
}

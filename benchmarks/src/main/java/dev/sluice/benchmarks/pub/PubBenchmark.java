package dev.sluice.benchmarks.pub;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Jvm;
import dev.sluice.benchmarks.RealData;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.formats.input.InputFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * {@code sluice pub} on the flights table and on ten times it, beside its parser alone and Python.
 */
public final class PubBenchmark implements Benchmark {

  private static final String TABLE = "flights.csv.gz";
  private static final int REPEATS = 3;
  private static final int WARM_UPS = 2;
  private static final int POLL_MILLIS = 100;
  private static final Target QUARTER = Target.atLeast(0.25);
  private static final Target NO_SLOWER = Target.atLeast(1);
  private static final Target FLAT = Target.atMost(1.25);

  /** One process, from its start to its end. Its peak is 0 where the system does not tell. */
  private record Run(double seconds, double peakBytes, String output) {}

  @Override
  public String name() {
    return "pub";
  }

  @Override
  public List<String> jvmFlags() {
    return List.of("-XX:+UseSerialGC");
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    Optional<Path> table = RealData.find(TABLE, report, "CSV and JSON", 8);
    if (table.isEmpty()) {
      return;
    }
    Flights flights = Flights.read(table.get());
    int rows = flights.size();
    int repeats = quick ? 1 : REPEATS;
    for (InputFormat format : InputFormat.values()) {
      try (Rig rig = new Rig()) {
        Trials trials = new Trials(rig, flights, format, quick);
        Figure once = trials.run(report, format + ", the table", rows, repeats);
        Figure tenTimes = trials.run(report, format + ", ten times", 10 * rows, repeats);
        String row = format + ", memory at ten times";
        if (once.median() > 0) {
          report.compare(row, tenTimes, "the table", once, FLAT);
        } else {
          report.skip(row, "there is no /proc");
        }
      }
    }
  }

  /** The runs of one format, against one broker. */
  private static final class Trials {
    private final Flights flights;
    private final InputFormat format;
    private final boolean quick;
    private final SluiceBroker broker;
    private final Path file;
    private final Path output;
    private int streams;

    Trials(Rig rig, Flights flights, InputFormat format, boolean quick) throws Exception {
      this.quick = quick;
      this.flights = flights;
      this.format = format;
      broker = SluiceBroker.start(rig, "solo", List.of());
      file = rig.file("flights");
      output = rig.file("output");
    }

    /** Reports the rates at one size, and returns the peak memory of {@code pub}. */
    Figure run(Report report, String row, int rows, int repeats) throws Exception {
      flights.write(file, format, rows);
      if (streams == 0) {
        for (int i = 0; i < WARM_UPS; i++) {
          publish();
        }
      }
      List<Run> ours = new ArrayList<>();
      List<Run> alone = new ArrayList<>();
      for (int i = 0; i < repeats; i++) {
        ours.add(publish());
        alone.add(parse(rows));
      }
      flights.requireStored(broker, "flights" + streams, rows);
      String library = format == InputFormat.CSV ? "FastCSV" : "Jackson";
      Figure rate = rate(ours, rows);
      report.compare(row, rate, library, rate(alone, rows), QUARTER);
      if (!quick) {
        report.show(row, rate, library + ", warm JVM", parseWarm(repeats));
      }
      if (format == InputFormat.CSV) {
        compareWithPython(report, row, rate, rows, repeats);
      }
      return Figure.of("B", ours.stream().map(Run::peakBytes).toList());
    }

    private void compareWithPython(Report report, String row, Figure ours, int rows, int repeats)
        throws Exception {
      Python python = Python.find().orElse(null);
      if (python == null) {
        report.skip(row + ", Python", "there is no python3 on the PATH");
        return;
      }
      String name = "Python " + python.version() + " csv.";
      report.compare(
          row,
          ours,
          name + "reader",
          rateOf(python.parsing(file, "reader"), rows, repeats),
          NO_SLOWER);
      if (!quick) {
        report.show(
            row,
            ours,
            name + "DictReader",
            rateOf(python.parsing(file, "DictReader"), rows, repeats));
        report.show(
            row, ours, name + "reader, int()", rateOf(python.converting(file), rows, repeats));
      }
    }

    private Figure rateOf(ProcessBuilder parser, int rows, int repeats) throws Exception {
      return Figure.measure("/s", 0, repeats, () -> rows / timeParser(parser, rows).seconds());
    }

    private Figure parseWarm(int repeats) throws Exception {
      return Figure.measure(
          "/s",
          1,
          repeats,
          () -> {
            long start = System.nanoTime();
            return ParserAlone.read(format, file) / secondsSince(start);
          });
    }

    private Run publish() throws Exception {
      return time(Flights.pub(broker, "flights" + ++streams, file));
    }

    /** The launcher chooses a compiler for {@code pub}, so the parser gets its better one too. */
    private Run parse(int rows) throws Exception {
      Run quickly = parse(rows, "-XX:TieredStopAtLevel=1");
      Run fully = parse(rows, "-XX:TieredStopAtLevel=4");
      return quickly.seconds() < fully.seconds() ? quickly : fully;
    }

    private Run parse(int rows, String compiler) throws Exception {
      List<String> flags = List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", compiler);
      return timeParser(
          Jvm.running(ParserAlone.class.getName(), flags, format.name(), file.toString()), rows);
    }

    private Run timeParser(ProcessBuilder parser, int rows) throws Exception {
      Run run = time(parser);
      if (run.output().lines().noneMatch(line -> line.startsWith(rows + " "))) {
        throw new IllegalStateException("the parser did not read every row: " + run.output());
      }
      return run;
    }

    private Run time(ProcessBuilder command) throws Exception {
      long start = System.nanoTime();
      Process process = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      double peakBytes = 0;
      try {
        while (!process.waitFor(POLL_MILLIS, MILLISECONDS)) {
          peakBytes = Math.max(peakBytes, peakBytes(process));
        }
      } finally {
        process.destroy();
      }
      Run run = new Run(secondsSince(start), peakBytes, Files.readString(output));
      if (process.exitValue() != 0) {
        throw new IllegalStateException(command.command().get(0) + " failed:\n" + run.output());
      }
      return run;
    }
  }

  private static Figure rate(List<Run> runs, int rows) {
    return Figure.of("/s", runs.stream().map(run -> rows / run.seconds()).toList());
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  /** Returns the most memory that a process has had resident, or 0 if it has just ended. */
  private static double peakBytes(Process process) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToDouble(line -> 1024 * Double.parseDouble(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }
}

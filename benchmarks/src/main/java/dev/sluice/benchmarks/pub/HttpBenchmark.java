package dev.sluice.benchmarks.pub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.RealData;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.Target;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.formats.input.InputFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A large POST beside {@code sluice pub} on the same file, and POSTs of one reading each. */
public final class HttpBenchmark implements Benchmark {
  private static final Target HALF = Target.atLeast(0.5);
  private static final int REPEATS = 3;
  private static final int ROWS = 1_000_000;
  private static final int CLIENTS = 32;
  private static final int POSTS_PER_CLIENT = 1500;
  private static final String READING = "{\"station\":\"EWR\",\"temp\":31.5,\"humid\":40,\"v\":1}";

  @Override
  public String name() {
    return "http";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    try (Rig rig = new Rig()) {
      Trials trials = new Trials(rig, quick ? 1 : REPEATS);
      Optional<Path> table =
          RealData.find("flights.csv.gz", report, "flights (a made-up table follows)", 0);
      Flights flights = table.isPresent() ? Flights.read(table.get()) : Flights.madeUp();
      for (InputFormat format : InputFormat.values()) {
        trials.large(report, flights, format, ROWS);
      }
      int posts = quick ? POSTS_PER_CLIENT / 100 : POSTS_PER_CLIENT;
      report.show("one reading, " + CLIENTS + " clients", trials.small(CLIENTS, posts, false));
      report.show("the same, with keys", trials.small(CLIENTS, posts, true));
      report.show("one reading, 1 client", trials.small(1, posts, false));
    }
  }

  /** The runs against one broker. Each has a stream of its own, whose contents are checked. */
  private static final class Trials {
    private final SluiceBroker broker;
    private final int httpPort;
    private final int repeats;
    private final Path file;
    private int streams;

    Trials(Rig rig, int repeats) throws Exception {
      this.repeats = repeats;
      httpPort = Rig.freePort();
      broker = SluiceBroker.start(rig, "solo", List.of(), "--http", Rig.HOST + ":" + httpPort);
      file = rig.file("body");
    }

    void large(Report report, Flights flights, InputFormat format, int rows) throws Exception {
      flights.write(file, format, rows);
      Figure posted = rate(rows, stream -> post(stream, false));
      flights.requireStored(broker, "s" + streams, rows);
      Figure keyed = rate(rows, stream -> post(stream, true));
      flights.requireStored(broker, "s" + streams, rows);
      Figure published = rate(rows, this::pub);
      report.compare(format + ", one POST", posted, "pub", published, HALF);
      report.compare(format + ", with a key", keyed, "pub", published, HALF);
    }

    Figure small(int clients, int posts, boolean keyed) throws Exception {
      ExecutorService threads = Executors.newFixedThreadPool(clients);
      try {
        Figure rate =
            rate(
                clients * posts,
                stream -> {
                  Callable<Void> client = () -> postEach(stream, posts, keyed);
                  for (Future<Void> each :
                      threads.invokeAll(Collections.nCopies(clients, client))) {
                    each.get();
                  }
                });
        Flights.requireStored(broker, "s" + streams, "v", clients * posts, (long) clients * posts);
        return rate;
      } finally {
        threads.shutdown();
      }
    }

    private interface Sender {
      void sendTo(String stream) throws Exception;
    }

    private Figure rate(int readings, Sender sender) throws Exception {
      return Figure.measure(
          "/s",
          1,
          repeats,
          () -> {
            long start = System.nanoTime();
            sender.sendTo("s" + ++streams);
            return readings / ((System.nanoTime() - start) / 1e9);
          });
    }

    private void post(String stream, boolean keyed) throws IOException {
      try (Poster poster = new Poster(httpPort);
          InputStream body = Files.newInputStream(file)) {
        poster.post("/streams/" + stream + "?time=time_hour", keyed, Files.size(file), body);
      }
    }

    private Void postEach(String stream, int posts, boolean keyed) throws IOException {
      byte[] body = READING.getBytes(UTF_8);
      try (Poster poster = new Poster(httpPort)) {
        for (int i = 0; i < posts; i++) {
          poster.post("/streams/" + stream, keyed, body.length, new ByteArrayInputStream(body));
        }
      }
      return null;
    }

    private void pub(String stream) throws Exception {
      Process pub = Flights.pub(broker, stream, file).redirectErrorStream(true).start();
      String said = new String(pub.getInputStream().readAllBytes(), UTF_8);
      if (pub.waitFor() != 0) {
        throw new IllegalStateException("pub failed:\n" + said);
      }
    }
  }
}

package dev.sluice.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cli.Sluice;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the usual commands against a broker of its own, so that a JVM can list the classes they
 * load. It uses free ports on loopback, and leaves its files in the temp folder for the caller to
 * remove.
 */
public final class Rehearsal {
  private static final String QUERY = "SELECT * FROM weather WHERE temp > 30 AND station = 'EWR'";
  private static final int FILTERS_OF_A_FORM = 300;
  private static final List<String> FILTERS =
      List.of(
          "station IN ('EWR', 'S#') AND (temp > # OR temp < -1.5)",
          "station LIKE 'E%' AND temp BETWEEN # AND #.9",
          "ST_Contains('POLYGON((31 0, 33 0, 32 40.#, 31 0))', temp, temp)",
          "ST_DWithin(temp, temp, 32, 32, #)");

  private static final int TABLE_ROWS = 300;

  private Rehearsal() {}

  /** Exits with 0 if every command worked. */
  public static void main(String[] args) {
    try {
      rehearse(Files.createTempDirectory("rehearsal"));
      System.exit(Exit.OK);
    } catch (IOException | RuntimeException e) {
      System.err.println("the rehearsal failed: " + e);
      System.exit(Exit.FAILED);
    }
  }

  private static void rehearse(Path folder) throws IOException {
    run("", "--version");
    run("", "--help");
    String authority = "--authority=" + folder.resolve("authority");
    Path credentials = folder.resolve("credentials");
    Path login = folder.resolve("login");
    run("", "trust", "init", authority);
    run("", "trust", "broker", "hq", "--backbone", authority, "--out=" + credentials);
    run("", "trust", "token", "me", "--admin", "--credentials=" + credentials, "--out=" + login);
    List<String> client =
        List.of("--broker=" + startBroker(folder.resolve("data"), credentials), "--login=" + login);
    run("{\"station\": \"EWR\", \"temp\": 31.5}\n", client, "pub", "weather");
    run("station,temp\nEWR,32\n", client, "pub", "weather");
    Path table = Files.writeString(folder.resolve("weather.csv"), table());
    run("", client, "pub", "weather", table.toString(), "--time=time");
    run("", client, "sub", QUERY, "--from=start", "--to=now");
    run("", client, "sub", QUERY, "--from=start", "--to=now", "--format=table");
    run("", client, "sub", "--file=" + writeFilters(folder), "--from=start", "--to=now");
    run("", client, "sql", "SHOW STREAMS");
    run("", client, "explain", QUERY);
    run("", client, "status");
    run("", client, "status", "--json");
    run("", "demo");
  }

  /** Writes enough filters, of the usual forms, that an index must divide them. */
  private static Path writeFilters(Path folder) throws IOException {
    Stream<String> filters =
        IntStream.range(0, FILTERS_OF_A_FORM)
            .boxed()
            .flatMap(n -> FILTERS.stream().map(form -> form.replace("#", n.toString())));
    return Files.write(
        folder.resolve("filters"),
        filters.map(where -> "SELECT station, temp FROM weather WHERE " + where).toList());
  }

  /** Returns a table with each usual kind of cell, and rows enough to be read as most are. */
  private static String table() {
    StringBuilder table = new StringBuilder("time,station,place,temp,humid\n");
    for (int i = 0; i < TABLE_ROWS; i++) {
      table.append(
          "2026-01-31T09:%02d:00Z,S%d,\"\"\"Kjøl\"\"\",%d.5,%s\n"
              .formatted(i % 60, i % 7, i % 20, i % 9 == 0 ? "NA" : i));
    }
    return table.toString();
  }

  /** Returns the address of a broker that runs until this process ends. */
  private static String startBroker(Path data, Path credentials) throws IOException {
    Pipe said = Pipe.open();
    OutputStream out = Channels.newOutputStream(said.sink());
    String[] command = {
      "broker",
      "--listen=127.0.0.1:0",
      "--http=127.0.0.1:0",
      "--mqtt=127.0.0.1:0",
      "--data=" + data,
      "--credentials=" + credentials
    };
    new Thread(() -> System.exit(Math.max(Exit.FAILED, Sluice.run(console("", out), command))))
        .start();
    String ready =
        new BufferedReader(new InputStreamReader(Channels.newInputStream(said.source()), UTF_8))
            .readLine();
    return ready.replaceFirst(".* is ready on ([^\\s,;]+).*", "$1");
  }

  private static void run(String input, List<String> options, String... command)
      throws IOException {
    run(input, Stream.concat(Stream.of(command), options.stream()).toArray(String[]::new));
  }

  private static void run(String input, String... command) throws IOException {
    int code = Sluice.run(console(input, OutputStream.nullOutputStream()), command);
    if (code != Exit.OK) {
      throw new IOException("'" + String.join(" ", command) + "' exited with " + code);
    }
  }

  private static Console console(String input, OutputStream out) {
    return new Console(
        new ByteArrayInputStream(input.getBytes(UTF_8)), out, System.err, Map.of(), false, false);
  }
}

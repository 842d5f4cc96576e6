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
import java.util.stream.Stream;

/**
 * Runs the usual commands against a broker of its own, so that a JVM can list the classes they
 * load. It uses free ports on loopback, and leaves its files in the temp folder for the caller to
 * remove.
 */
public final class Rehearsal {
  private static final String QUERY = "SELECT * FROM weather WHERE temp > 30 AND station = 'EWR'";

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
    run("", client, "sub", QUERY, "--from=start", "--to=now");
    run("", client, "sub", QUERY, "--from=start", "--to=now", "--format=table");
    run("", client, "sql", "SHOW STREAMS");
    run("", client, "explain", QUERY);
    run("", client, "status");
    run("", client, "status", "--json");
    run("", "demo");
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

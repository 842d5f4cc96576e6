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
import java.util.Map;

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
    String broker = "--broker=" + startBroker(folder);
    run("{\"station\": \"EWR\", \"temp\": 31.5}\n", "pub", "weather", broker);
    run("station,temp\nEWR,32\n", "pub", "weather", broker);
    run("", "sub", QUERY, "--from=start", "--to=now", broker);
    run("", "sub", QUERY, "--from=start", "--to=now", "--format=table", broker);
    run("", "sql", "SHOW STREAMS", broker);
    run("", "explain", QUERY, broker);
    run("", "status", broker);
    run("", "status", "--json", broker);
    run("", "demo");
  }

  /** Returns the address of a broker that runs until this process ends. */
  private static String startBroker(Path folder) throws IOException {
    Pipe said = Pipe.open();
    OutputStream out = Channels.newOutputStream(said.sink());
    String[] command = {
      "broker",
      "--listen=127.0.0.1:0",
      "--http=off",
      "--mqtt=off",
      "--data=" + folder.resolve("data")
    };
    new Thread(() -> System.exit(Math.max(Exit.FAILED, Sluice.run(console("", out), command))))
        .start();
    String ready =
        new BufferedReader(new InputStreamReader(Channels.newInputStream(said.source()), UTF_8))
            .readLine();
    return ready.replaceFirst(".* is ready on ([^\\s,;]+).*", "$1");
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

package dev.sluice.cli.pub;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Publishes a file or a pipe. */
@Command(
    name = "pub",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Publish CSV or JSON, from a file or a pipe.",
      "",
      "A file with a bad line is refused before anything is stored. From a pipe, each line is"
          + " sent at once, and a bad one stops the command. The exit code is 0 only when every"
          + " reading is on the broker's disk.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  sluice pub weather weather.csv --time time_hour",
      "  sluice pub weather weather.csv.gz --dry-run",
      "  sluice pub weather weather.csv --absent -999 --rejects bad.csv",
      "  echo '{\"door\": \"front\", \"open\": true}' | sluice pub doors",
      "  tail -f log.jsonl | sluice pub log"
    })
public final class PubCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "STREAM", description = "The stream, which need not exist.")
  private String stream = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "The file, perhaps gzipped (default: -, standard input).")
  private @Nullable Path file;

  @Mixin BrokerOption broker = new BrokerOption();

  @Option(
      names = "--dry-run",
      description = "Show the dialect, the fields and the first readings, and send nothing.")
  private boolean dryRun;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description = "Append bad lines to this file, and publish the rest.")
  private @Nullable Path rejectsFile;

  @Mixin InputFlags flags = new InputFlags();

  private final Console console;

  /** Makes the command. */
  public PubCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Source source;
    Rejects rejects;
    try {
      requireStreamName();
      source = new Source(file, console.in(), flags.options(rejectsFile != null));
      source.requireApartFrom(rejectsFile);
      rejects = new Rejects(dryRun ? null : rejectsFile);
    } catch (CommandFailure e) {
      throw dryRun ? e : Publishing.withCount(e, 0, 0);
    }
    try (rejects) {
      if (dryRun) {
        new DryRun(console, source, rejects).run();
      } else {
        new Publishing(console, source, rejects, connect(), stream).run();
      }
    }
    return Exit.OK;
  }

  private void requireStreamName() {
    Optional<String> fault = Protocol.streamNameFault(stream);
    if (fault.isPresent()) {
      throw CommandFailure.badInput(fault.get());
    }
    // Else "sluice pub weather.csv" would wait in silence for standard input.
    if (file == null && stream.matches("(?i).*\\.(csv|tsv|txt|dat|json|jsonl|ndjson|gz)")) {
      throw CommandFailure.badInput(
          "name the stream before the file, as in 'sluice pub STREAM "
              + stream
              + "'; if that is the stream's name, give - for the file");
    }
  }

  private ThinPeer connect() {
    try {
      return broker.connect(console);
    } catch (RuntimeException e) {
      throw Publishing.withCount(CommandFailure.of(e), 0, 0);
    }
  }
}

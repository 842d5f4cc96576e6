package dev.sluice.cli.broker;

import dev.sluice.broker.Broker;
import dev.sluice.cli.logs.LogLevel;
import dev.sluice.cli.logs.Logs;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.time.TimeParser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sluice reidentify}. */
@Command(
    name = "reidentify",
    description = "Make a copied data folder a broker of its own. Stop its broker first.",
    footer = {
      "",
      "Readings that came with the copy are removed from it, since the original holds",
      "them. Those that it has taken since are kept. Start it under a new --name.",
      "",
      "Examples:",
      "  sluice reidentify --data copied-data --copied now"
    })
public final class ReidentifyCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Option(names = "--data", required = true, paramLabel = "DIR", description = "The copy.")
  private Path data;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Option(
      names = "--copied",
      required = true,
      paramLabel = "WHEN",
      description =
          "When it was copied, such as 2027-03-01T12:00Z; or now, if it has taken nothing since;"
              + " or start, to keep every reading.")
  private String copied;

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public ReidentifyCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Logs.start(console, LogLevel.WARN);
    long kept = Broker.reidentify(data, copiedNanos());
    console.println(data + " has an identity of its own, and " + Text.count(kept) + " readings");
    return Exit.OK;
  }

  private long copiedNanos() {
    try {
      return switch (copied) {
        case "now" -> Long.MAX_VALUE;
        case "start" -> Long.MIN_VALUE;
        default -> TimeParser.standard(ZoneOffset.UTC).parse(copied);
      };
    } catch (DateTimeException | IllegalArgumentException e) {
      throw CommandFailure.badInput(
          "--copied takes now, start or a time such as 2027-03-01T12:00Z, not '" + copied + "'");
    }
  }
}

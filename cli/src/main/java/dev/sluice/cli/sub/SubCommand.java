package dev.sluice.cli.sub;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.Queries;
import dev.sluice.cli.shell.StopSignals;
import dev.sluice.client.Cursor;
import dev.sluice.client.Outcome;
import dev.sluice.client.QueryException;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.Subscription;
import dev.sluice.client.ThinPeer;
import dev.sluice.formats.output.OutputFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice sub}. */
@Command(
    name = "sub",
    description = "Subscribe in SQL, and print the rows.",
    footer = {
      "",
      "Examples:",
      "  sluice sub \"SELECT origin, temp FROM weather WHERE temp > 90\"",
      "  sluice sub \"SELECT * FROM weather\" --from start --to now --format csv",
      "  sluice sub \"SELECT @time, temp FROM weather\" --from 2013-07-04 --to 2013-07-05",
      "  sluice sub \"SELECT * FROM weather\" --from 10m --cursor copy.cursor \\",
      "    --exec 'cat >> copy.jsonl'"
    })
public final class SubCommand implements Callable<Integer> {
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

  @Parameters(arity = "0..1", paramLabel = "SQL", description = "The query.")
  private @Nullable String sql;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Take a query from each line. Each row then has @query, its line's number.")
  private @Nullable Path file;

  @Mixin private TimeRange range = new TimeRange();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "json (JSON Lines), csv or table (default: table on a terminal, else json).")
  private @Nullable OutputFormat format;

  @Option(
      names = "--cursor",
      paramLabel = "FILE",
      description = "Keep the position in this file. If it exists, resume there, not at --from.")
  private @Nullable Path cursorPath;

  @Option(
      names = "--exec",
      paramLabel = "COMMAND",
      description =
          "Give each batch of rows to this shell command, on its standard input. If it fails,"
              + " stop, with the cursor before that batch.")
  private @Nullable String exec;

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;
  private final Inbox inbox = new Inbox();

  /** Makes the command for picocli to fill in. */
  public SubCommand(Console console) {
    this.console = console;
  }

  @Override
  @SuppressWarnings("try") // The signals need only to be closed.
  public Integer call() throws IOException, InterruptedException {
    Queries queries = queries();
    Output output = output();
    Instant now = Instant.now();
    SubscribeOptions options = range.options(now).onNotice(notice -> console.tell(notice.text()));
    if (cursorPath == null && range.isEmpty(now)) {
      console.tell("--from is now, so this range is empty; --from start reads what is stored");
    }
    try (CursorFile cursorFile = cursorPath == null ? null : CursorFile.lock(cursorPath)) {
      if (cursorFile != null) {
        Cursor saved = cursorFile.read();
        options = saved == null ? options : options.cursor(saved);
        options = options.onCursor(cursor -> inbox.put(new Inbox.Moved(cursor)));
      }
      Checkpoints checkpoints =
          new Checkpoints(cursorFile, exec == null ? SAVE_INTERVAL : Duration.ZERO, console);
      Relay relay = new Relay(inbox, queries, output, checkpoints, console);
      try (ThinPeer peer = broker.connect(console);
          StopSignals unused = StopSignals.onStop(inbox::close)) {
        subscribeInBackground(peer, queries, options);
        return exitCode(relay.run());
      } catch (QueryException refusal) {
        throw queries.locate(refusal);
      }
    }
  }

  private Queries queries() {
    if (sql != null && file == null) {
      return Queries.of(sql);
    } else if (sql == null && file != null) {
      return Queries.read(file);
    }
    throw CommandFailure.badInput("give either a query or --file; see 'sluice sub --help'");
  }

  private Output output() {
    if (exec == null) {
      OutputFormat usual = console.outIsTerminal() ? OutputFormat.TABLE : OutputFormat.JSON;
      return Output.standard(format == null ? usual : format, console);
    } else if (exec.isBlank()) {
      // The shell would exit 0, and the cursor pass rows that nobody took.
      throw CommandFailure.badInput("--exec is empty");
    }
    return new ExecOutput(exec, format == null ? OutputFormat.JSON : format, console);
  }

  /** Rows from near origins come before far ones have answered, and must not wait for those. */
  private void subscribeInBackground(ThinPeer peer, Queries queries, SubscribeOptions options) {
    Runnable subscribe =
        () -> {
          try {
            Subscription subscription =
                peer.subscribeAll(
                    queries.texts(),
                    options.onError(reportedByAwait -> {}),
                    rows -> inbox.put(new Inbox.Delivered(rows)));
            inbox.put(new Inbox.InForce(subscription.cursor()));
            inbox.put(new Inbox.Ended(subscription.await(), subscription.selectedNames()));
          } catch (RuntimeException e) {
            inbox.put(new Inbox.Failed(e));
          }
        };
    Thread thread = new Thread(subscribe, "sluice-subscribe");
    thread.setDaemon(true);
    thread.start();
  }

  private int exitCode(@Nullable Outcome outcome) {
    if (outcome == null && range.isOneTime()) {
      throw CommandFailure.failed("stopped before the whole answer had come");
    } else if (outcome != null && !outcome.complete()) {
      throw new CommandFailure(Exit.INCOMPLETE, "the answer is incomplete, for the reasons above");
    }
    return Exit.OK;
  }
}

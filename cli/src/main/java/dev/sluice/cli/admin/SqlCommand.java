package dev.sluice.cli.admin;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Queries;
import dev.sluice.client.QueryException;
import dev.sluice.client.Result;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice sql}. */
@Command(
    name = "sql",
    description = "Define, drop, list or describe streams, or list subscriptions, links or flows.",
    footer = {
      "",
      "Examples:",
      "  sluice sql \"CREATE STREAM tides (gauge TEXT, level NUMBER) \\",
      "    WITH (time = 'at', retention = '30 days')\"",
      "  sluice sql \"SHOW STREAMS\"",
      "  sluice sql \"DESCRIBE tides\"",
      "  sluice sql \"DROP STREAM tides\"",
      "  sluice sql \"SHOW SUBSCRIPTIONS\"",
      "  sluice sql \"SHOW LINKS\""
    })
public final class SqlCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "STATEMENT",
      description = "CREATE STREAM, DROP STREAM, SHOW or DESCRIBE.")
  private String sql = "";

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "json (JSON Lines), csv or table (default: table on a terminal, else json).")
  private @Nullable OutputFormat format;

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public SqlCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Result result;
    try {
      result = broker.ask(peer -> peer.execute(sql));
    } catch (QueryException refusal) {
      throw Queries.of(sql).locate(refusal);
    }
    OutputFormat usual = console.outIsTerminal() ? OutputFormat.TABLE : OutputFormat.JSON;
    RowWriter writer = (format == null ? usual : format).open(console.out(), console::tell);
    Batch rows = Batch.of(result.rows());
    for (int row = 0; row < rows.size(); row++) {
      writer.write(rows, row);
    }
    writer.flush();
    return Results.tell(result, console);
  }
}

package dev.sluice.cli.report;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.Queries;
import dev.sluice.client.QueryException;
import dev.sluice.proto.wire.Plan;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice explain}. */
@Command(
    name = "explain",
    description = "Show a query's routes, and the flows it would share or widen.",
    footer = {"", "Examples:", "  sluice explain \"SELECT temp FROM weather WHERE temp > 90\""})
public final class ExplainCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SQL", description = "The query. It is not subscribed to.")
  private String sql = "";

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public ExplainCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Plan plan;
    try {
      plan = broker.ask(peer -> peer.explain(sql));
    } catch (QueryException refusal) {
      throw Queries.of(sql).locate(refusal);
    }
    if (json) {
      MessageJson.print(plan, console);
    } else {
      console.println(PlanReport.of(plan));
    }
    return Exit.OK;
  }
}

package dev.sluice.cli.report;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.wire.Status;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice status}. */
@Command(
    name = "status",
    description = "Show a broker's routes, links, flows and subscribers.",
    footer = {"", "Examples:", "  sluice status", "  sluice status --json --broker 127.0.0.1:7400"})
public final class StatusCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public StatusCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Status status = broker.ask(ThinPeer::status);
    if (json) {
      MessageJson.print(status, console);
    } else {
      console.println(StatusReport.of(status));
    }
    return Exit.OK;
  }
}

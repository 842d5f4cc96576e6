package dev.sluice.cli.admin;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.Console;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice forget}. */
@Command(
    name = "forget",
    description = "Have every broker stop waiting for a site that is gone for good.",
    footer = {"", "Examples:", "  sluice forget north"})
public final class ForgetCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "BROKER",
      description = "Its name, or the HOST:PORT of a --peer that has never answered.")
  private String name = "";

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public ForgetCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    return Results.tell(broker.ask(peer -> peer.forget(name)), console);
  }
}

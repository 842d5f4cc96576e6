package dev.sluice.cli.admin;

import dev.sluice.cli.shell.BrokerOption;
import dev.sluice.cli.shell.Console;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice cancel}. */
@Command(
    name = "cancel",
    description = "End anyone's subscription, at any broker.",
    footer = {"", "Examples:", "  sluice cancel 482910375521"})
public final class CancelCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "As status and SHOW SUBSCRIPTIONS list it.")
  private long id;

  @Mixin private BrokerOption broker = new BrokerOption();

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public CancelCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    return Results.tell(broker.ask(peer -> peer.cancel(id)), console);
  }
}

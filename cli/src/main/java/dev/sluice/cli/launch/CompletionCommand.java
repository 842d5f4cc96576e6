package dev.sluice.cli.launch;

import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code sluice completion}. It describes the commands that its parent has been given. */
@Command(
    name = "completion",
    description = "Print a script that completes commands in bash and zsh.",
    footer = {
      "",
      "To use it, add 'source <(sluice completion)' to ~/.bashrc or ~/.zshrc.",
      "",
      "Examples:",
      "  sluice completion"
    })
public final class CompletionCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  private CommandSpec spec;

  private final Console console;

  /** Makes the command for picocli to fill in. */
  public CompletionCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    console.println(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
    return Exit.OK;
  }
}

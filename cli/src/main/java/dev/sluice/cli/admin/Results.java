package dev.sluice.cli.admin;

import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.client.Result;
import dev.sluice.formats.output.Terminal;
import java.io.IOException;

/** Tells how a request went. */
final class Results {
  private Results() {}

  /** Prints all but the rows, and returns the exit code. */
  static int tell(Result result, Console console) throws IOException {
    if (!result.summary().isEmpty()) {
      console.println(Terminal.safe(result.summary()));
    }
    result.notices().forEach(console::tell);
    return result.incomplete() ? Exit.INCOMPLETE : Exit.OK;
  }
}

package dev.sluice.cli.sub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs a shell command for each batch, with the batch as a document of its own on standard input.
 *
 * <p>The batch is whole in a private file before the command starts. Through a pipe, a command
 * would take the end of a killed subscriber for the end of its batch, and act on half a row.
 */
record ExecOutput(String command, OutputFormat format, Console console) implements Output {
  @Override
  public void send(Content batch) throws IOException, InterruptedException {
    int exitCode = start(batch).waitFor();
    if (exitCode != 0) {
      throw CommandFailure.failed(
          "--exec exited with " + exitCode + ", so its batch counts as not delivered: " + command);
    }
  }

  private Process start(Content batch) throws IOException {
    Path input = Files.createTempFile("sluice-batch-", "");
    try {
      try (OutputStream out = Files.newOutputStream(input)) {
        RowWriter writer = format.open(out, console::tell);
        batch.writeTo(writer);
        writer.flush();
      }
      return new ProcessBuilder("/bin/sh", "-c", command)
          .redirectInput(input.toFile())
          .redirectOutput(Redirect.INHERIT)
          .redirectError(Redirect.INHERIT)
          .start();
    } finally {
      Files.delete(input);
    }
  }
}

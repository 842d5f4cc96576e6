package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.formats.output.Terminal;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;

/**
 * A command's surroundings. Text is UTF-8 in every locale.
 *
 * @param in standard input, unbuffered
 * @param out standard output, unbuffered; unlike {@link System#out}, it throws when a write fails
 * @param err standard error
 */
public record Console(
    InputStream in,
    OutputStream out,
    PrintStream err,
    Map<String, String> environment,
    boolean outIsTerminal,
    boolean errIsTerminal) {

  /** Returns this process's console. The launcher says which outputs are terminals. */
  public static Console system() {
    return new Console(
        new FileInputStream(FileDescriptor.in),
        new StandardOutput(),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        System.getenv(),
        Boolean.getBoolean("sluice.terminal.out"),
        Boolean.getBoolean("sluice.terminal.err"));
  }

  /** Writes text and a line break to standard output. */
  public void println(String text) throws IOException {
    out.write((text + "\n").getBytes(UTF_8));
  }

  /** If standard output is a file, returns once all that was written to it is on disk. */
  public void syncOut() throws IOException {
    if (out instanceof StandardOutput standard) {
      standard.sync();
    }
  }

  /** Writes a message to standard error. Its lines are kept, and cannot drive the terminal. */
  public void tell(String message) {
    StringBuilder text = new StringBuilder("sluice: ");
    message.lines().forEach(line -> text.append(Terminal.safe(line)).append('\n'));
    err.print(text);
  }
}

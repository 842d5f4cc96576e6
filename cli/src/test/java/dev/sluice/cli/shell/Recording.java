package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;

/** A console that keeps what is written to it. */
public final class Recording {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Map<String, String> environment;

  public Recording(Map<String, String> environment) {
    this.environment = environment;
  }

  public Console console() {
    return console(false);
  }

  public Console console(boolean isTerminal) {
    return new Console(
        InputStream.nullInputStream(),
        out,
        new PrintStream(err, true, UTF_8),
        environment,
        isTerminal,
        isTerminal);
  }

  public String out() {
    return out.toString(UTF_8);
  }

  public String err() {
    return err.toString(UTF_8);
  }
}

package dev.sluice.cli.logs;

import dev.sluice.cli.shell.Console;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;

/** Sets up this process's log. */
public final class Logs {
  /** Held, since a logger that nobody refers to forgets its level. */
  private static final Logger OWN = Logger.getLogger("dev.sluice");

  /** Its clients warn at each attempt to connect, and the broker says once what that comes to. */
  private static final Logger KAFKA = Logger.getLogger("org.apache.kafka");

  private Logs() {}

  /** Sends entries of this level and above to standard error, in place of wherever they went. */
  public static void start(Console console, LogLevel level) {
    LogManager.getLogManager().reset();
    Logger root = Logger.getLogger("");
    root.addHandler(new Lines(console.err()));
    root.setLevel(level.libraries());
    KAFKA.setLevel(level == LogLevel.DEBUG ? null : Level.OFF);
    OWN.setLevel(level.own());
  }
}

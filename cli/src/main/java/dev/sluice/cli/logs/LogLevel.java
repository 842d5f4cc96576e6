package dev.sluice.cli.logs;

import java.util.logging.Level;

/** How much is logged, the least first. */
public enum LogLevel {
  ERROR,
  WARN,
  INFO,
  DEBUG;

  /** Returns the name that an entry of this level goes by. */
  static LogLevel of(Level level) {
    for (LogLevel each : values()) {
      if (level.intValue() >= each.own().intValue()) {
        return each;
      }
    }
    return DEBUG;
  }

  /** Returns the least that is logged of Sluice's own entries. */
  Level own() {
    return switch (this) {
      case ERROR -> Level.SEVERE;
      case WARN -> Level.WARNING;
      case INFO -> Level.INFO;
      case DEBUG -> Level.FINE;
    };
  }

  /** Returns the same for its libraries, whose routine is of no use to an operator. */
  Level libraries() {
    return switch (this) {
      case ERROR -> Level.SEVERE;
      case WARN, INFO -> Level.WARNING;
      case DEBUG -> Level.INFO;
    };
  }
}

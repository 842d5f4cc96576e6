package dev.sluice.cli.broker;

import dev.sluice.cli.logs.LogLevel;
import picocli.CommandLine.Option;

/** The broker's options for its log. */
final class LogFlags {
  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      converter = Level.class,
      description = "What it logs on standard error: error, warn, info (the default) or debug.")
  LogLevel level = LogLevel.INFO;

  static final class Level extends Converters.Converter<LogLevel> {
    @Override
    LogLevel parse(String text) {
      return Converters.oneOf(LogLevel.values(), text);
    }
  }
}

package dev.sluice.cli.broker;

import dev.sluice.cli.logs.LogLevel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The broker's options for those who watch over it. */
final class WatchFlags {
  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      converter = Level.class,
      description = "What it logs on standard error: error, warn, info (the default) or debug.")
  LogLevel logLevel = LogLevel.INFO;

  @Option(
      names = "--heartbeat",
      paramLabel = "FILE",
      converter = Converters.Folder.class,
      description =
          "A file whose time it keeps in the future for as long as it answers, for health checks.")
  @Nullable Path heartbeat;

  static final class Level extends Converters.Converter<LogLevel> {
    @Override
    LogLevel parse(String text) {
      return Converters.oneOf(LogLevel.values(), text);
    }
  }
}

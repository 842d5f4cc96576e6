package dev.sluice.it;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/**
 * What some tests need of the machine. Without it they are skipped and say so, or with {@code
 * -Dsluice.noSkips} they fail.
 */
final class Programs {
  private Programs() {}

  /** Returns where a program is on the PATH, or in the folder where Debian puts servers. */
  static Path require(String name) {
    return Stream.of(
            (System.getenv("PATH") + File.pathSeparator + "/usr/sbin")
                .split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> skip(name + " is not installed"));
  }

  /** Ends the test for want of something. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  static <T> T skip(String reason) {
    if (Boolean.getBoolean("sluice.noSkips")) {
      return Assertions.fail(reason);
    }
    System.err.println("Skipping a test: " + reason);
    return Assumptions.abort(reason);
  }
}

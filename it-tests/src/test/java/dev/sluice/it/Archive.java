package dev.sluice.it;

import java.nio.file.Files;
import java.nio.file.Path;

/** The archive that {@code mvn package} has made. */
final class Archive {
  static final String VERSION = System.getProperty("sluice.version");

  /** The one folder in it. */
  static final String FOLDER = "sluice-" + VERSION;

  private Archive() {}

  static Path file() {
    Path file = Sandbox.CHECKOUT.resolve("cli/target/" + FOLDER + ".tar.gz").normalize();
    return Files.exists(file) ? file : Programs.skip("there is no " + file);
  }
}

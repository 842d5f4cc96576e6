package dev.sluice.cli.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file that someone typed, such as queries or configuration. */
public final class TextFile {
  private TextFile() {}

  /**
   * Returns the lines of a UTF-8 file, without the byte order mark that some editors add.
   *
   * @throws CommandFailure if it cannot be read
   */
  public static List<String> lines(Path file) {
    try {
      String text = Files.readString(file);
      return text.substring(text.startsWith("\uFEFF") ? 1 : 0).lines().toList();
    } catch (IOException e) {
      throw CommandFailure.unreadable(file, e);
    }
  }
}

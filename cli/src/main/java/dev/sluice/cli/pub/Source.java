package dev.sluice.cli.pub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.formats.input.BadInputException;
import dev.sluice.formats.input.Input;
import dev.sluice.formats.input.InputListener;
import dev.sluice.formats.input.InputOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file or pipe that the user named, and how to read it. */
final class Source {
  private final @Nullable Path file;
  private final InputStream standardInput;
  private final InputOptions options;

  /** Fails at once if the file cannot be read. */
  Source(@Nullable Path named, InputStream standardInput, InputOptions options) {
    this.file = named == null || named.toString().equals("-") ? null : named;
    this.standardInput = standardInput;
    this.options = options;
    if (file != null) {
      requireReadable(file);
    }
  }

  String name() {
    return file == null ? "standard input" : file.toString();
  }

  boolean isPipe() {
    return file == null || !Files.isRegularFile(file);
  }

  void requireApartFrom(@Nullable Path rejects) throws IOException {
    if (file != null
        && rejects != null
        && Files.exists(rejects)
        && Files.isSameFile(file, rejects)) {
      throw CommandFailure.badInput("--rejects names the input itself");
    }
  }

  void read(InputListener listener) throws IOException {
    try {
      if (file == null) {
        Input.read(standardInput, options, listener);
      } else {
        Input.read(file, options, listener);
      }
    } catch (BadInputException e) {
      throw CommandFailure.badInput(name() + ": " + e.getMessage());
    }
  }

  private static void requireReadable(Path file) {
    try {
      file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
    } catch (IOException e) {
      throw CommandFailure.unreadable(file, e);
    }
    if (Files.isDirectory(file)) {
      throw CommandFailure.badInput("cannot read " + file + ": it is a folder");
    }
  }
}

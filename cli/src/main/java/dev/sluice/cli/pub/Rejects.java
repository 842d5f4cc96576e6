package dev.sluice.cli.pub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.input.BadInputException;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps bad lines as they were written, under their header, so that the file can be mended and
 * published in its turn. It appends, since the lines of a pipe may exist nowhere else.
 */
final class Rejects implements Closeable {
  private static final int MAX_TOLD = 10;

  private final @Nullable Path file;
  private final OutputStream out;
  private String header = "";
  private long count;

  /** With no file, it only counts. */
  Rejects(@Nullable Path file) {
    this.file = file;
    try {
      out =
          file == null
              ? OutputStream.nullOutputStream()
              : new FileOutputStream(file.toFile(), true);
    } catch (FileNotFoundException e) {
      throw CommandFailure.badInput("--rejects: cannot write " + e.getMessage());
    }
  }

  void startWith(String tableHeader) {
    header = tableHeader.isEmpty() ? "" : tableHeader + "\n";
  }

  void add(BadInputException fault, String text, Consumer<String> user) {
    try {
      out.write(((count == 0 ? header : "") + text + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw CommandFailure.failed("cannot write " + file + ": " + CommandFailure.reason(e));
    }
    if (++count <= MAX_TOLD) {
      user.accept(fault.getMessage() + (count == MAX_TOLD ? "\nmore are only counted" : ""));
    }
  }

  /** Returns what to add to a report, from its comma on; nothing if there were no bad lines. */
  String summary() {
    return count == 0
        ? ""
        : ", and "
            + Text.count(count, "bad line")
            + " set aside"
            + (file == null ? "" : " in " + file);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}

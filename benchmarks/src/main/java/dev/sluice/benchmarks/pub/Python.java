package dev.sluice.benchmarks.pub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The {@code python3} on the PATH, as a reader of CSV that keeps no row.
 *
 * @param program the interpreter itself, so that no version manager's wrapper is timed with it
 */
record Python(String program, String version) {
  private static final String ABOUT = "import sys; print(sys.version.split()[0], sys.executable)";

  // Inside a function the loop's variable is a local, which is quicker than a global.
  private static final String PARSE =
      """
      import csv, sys
      def main():
          with open(sys.argv[1], newline='') as f:
              rows = csv.%s(f)
              for row in rows: %s
              print(rows.line_num - 1, 'rows')
      main()
      """;

  static Optional<Python> find() throws InterruptedException {
    try {
      Process process = new ProcessBuilder("python3", "-c", ABOUT).start();
      String[] said =
          new String(process.getInputStream().readAllBytes(), UTF_8).strip().split(" ", 2);
      return process.waitFor() == 0 ? Optional.of(new Python(said[1], said[0])) : Optional.empty();
    } catch (IOException missing) {
      return Optional.empty();
    }
  }

  /** Returns the command that reads a file with one of the csv module's readers. */
  ProcessBuilder parsing(Path file, String reader) {
    return new ProcessBuilder(program, "-c", PARSE.formatted(reader, "pass"), file.toString());
  }

  /** Returns the command that also makes a number of each cell that is all digits. */
  ProcessBuilder converting(Path file) {
    String convert = "[int(cell) if cell.isdigit() else cell for cell in row]";
    return new ProcessBuilder(program, "-c", PARSE.formatted("reader", convert), file.toString());
  }
}

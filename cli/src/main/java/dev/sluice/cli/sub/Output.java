package dev.sluice.cli.sub;

import dev.sluice.cli.shell.Console;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import java.io.IOException;
import java.util.List;

/** Where rows go, a batch at a time. */
interface Output {
  /** Writes a batch's rows. */
  interface Content {
    void writeTo(RowWriter writer) throws IOException;
  }

  /** Returns only if the whole batch has been handed over, so that a cursor may move past it. */
  void send(Content batch) throws IOException, InterruptedException;

  /** The answer is whole. These are the names that its queries select. */
  default void finish(List<String> names) throws IOException {}

  /** Sends every batch to standard output, as one document. */
  static Output standard(OutputFormat format, Console console) {
    RowWriter writer = format.open(console.out(), console::tell);
    return new Output() {
      @Override
      public void send(Content batch) throws IOException {
        batch.writeTo(writer);
        writer.flush();
      }

      @Override
      public void finish(List<String> names) throws IOException {
        writer.finish(names);
      }
    };
  }
}

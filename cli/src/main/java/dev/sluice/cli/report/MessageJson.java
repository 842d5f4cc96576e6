package dev.sluice.cli.report;

import com.google.protobuf.Message;
import dev.sluice.cli.shell.Console;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.proto.Replies;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.List;

/** Prints a message as one line of JSON. */
final class MessageJson {
  private MessageJson() {}

  static void print(Message message, Console console) throws IOException {
    RowWriter writer = OutputFormat.JSON.open(console.out(), console::tell);
    writer.write(Batch.of(List.of(Replies.fields(message))), 0);
    writer.flush();
  }
}

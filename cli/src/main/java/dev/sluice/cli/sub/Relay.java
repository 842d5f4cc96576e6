package dev.sluice.cli.sub;

import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Queries;
import dev.sluice.cli.shell.Text;
import dev.sluice.cli.sub.Inbox.Delivered;
import dev.sluice.cli.sub.Inbox.Event;
import dev.sluice.client.Cursor;
import dev.sluice.client.Outcome;
import dev.sluice.client.Rows;
import dev.sluice.formats.output.RowWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves rows from the inbox to the output, and the cursor after them. One rule keeps every row: a
 * cursor is noted only once the output has taken all that came before it.
 */
final class Relay {
  /** How soon a cursor that has come to rest is looked at again. */
  private static final long IDLE_MILLIS = 250;

  /** A batch is sent once it has this many rows, which bounds the work left after a signal. */
  private static final int BATCH_ROWS = 10_000;

  private final Inbox inbox;
  private final Queries queries;
  private final Output output;
  private final Checkpoints checkpoints;
  private final Console console;

  private final List<Rows> batch = new ArrayList<>();
  private int batchRows;
  private @Nullable Supplier<Cursor> afterBatch;

  Relay(Inbox inbox, Queries queries, Output output, Checkpoints checkpoints, Console console) {
    this.inbox = inbox;
    this.queries = queries;
    this.output = output;
    this.checkpoints = checkpoints;
    this.console = console;
  }

  /**
   * Runs until the subscription ends, or the inbox is closed. However it ends, the cursor of
   * exactly the batches that were sent is saved.
   *
   * @return how the subscription ended; null if the inbox was closed first
   */
  @Nullable Outcome run() throws IOException, InterruptedException {
    try {
      while (!inbox.isClosed()) {
        for (Event event : inbox.take(IDLE_MILLIS)) {
          if (inbox.isClosed()) {
            return null;
          } else if (event instanceof Inbox.Ended ended) {
            send();
            output.finish(header(ended.names()));
            return ended.outcome();
          }
          handle(event);
        }
        send();
      }
      return null;
    } finally {
      inbox.close();
      checkpoints.save();
    }
  }

  private List<String> header(List<String> selected) {
    return queries.areNumbered() && !selected.isEmpty()
        ? Stream.concat(Stream.of(RowWriter.QUERY_FIELD), selected.stream()).distinct().toList()
        : selected;
  }

  private void handle(Event event) throws IOException, InterruptedException {
    if (event instanceof Delivered delivered) {
      batch.add(delivered.rows());
      batchRows += delivered.rows().size();
      afterBatch = delivered.rows()::cursor;
      if (batchRows >= BATCH_ROWS) {
        send();
      }
    } else if (event instanceof Inbox.Moved moved) {
      if (batch.isEmpty()) {
        checkpoints.reach(moved.cursor());
        checkpoints.saveIfDue();
      } else {
        afterBatch = moved::cursor;
      }
    } else if (event instanceof Inbox.InForce inForce) {
      // Whoever reads the line below may publish, and then kill this process.
      send();
      checkpoints.begin(inForce.cursor());
      checkpoints.save();
      int count = queries.texts().size();
      console.tell(count == 1 ? "subscribed" : "subscribed to " + Text.count(count) + " queries");
    } else if (event instanceof Inbox.Failed failed) {
      send();
      throw failed.cause();
    }
  }

  private void send() throws IOException, InterruptedException {
    if (!batch.isEmpty()) {
      output.send(this::writeBatch);
      batch.clear();
      batchRows = 0;
      if (afterBatch != null) {
        checkpoints.reach(afterBatch.get());
      }
    }
    checkpoints.saveIfDue();
  }

  private void writeBatch(RowWriter writer) throws IOException {
    for (Rows rows : batch) {
      for (int i = 0; i < rows.size(); i++) {
        if (queries.areNumbered()) {
          writer.write(queries.lineNumber(rows.query(i)), rows.batch(i), rows.row(i));
        } else {
          writer.write(rows.batch(i), rows.row(i));
        }
      }
    }
  }
}

package dev.sluice.formats.input;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Reader;
import java.util.Iterator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Parses a file's rows on a thread of its own, which is about half the work of reading them. They
 * come over in blocks, so this is not for a pipe, whose rows must not wait.
 */
final class RowsAhead implements AutoCloseable {
  private static final int BLOCKS = 4;

  private final BlockingQueue<Row.Block> empty = new ArrayBlockingQueue<>(BLOCKS);
  private final BlockingQueue<Row.Block> full = new ArrayBlockingQueue<>(BLOCKS + 1);
  private final Row.Block end = new Row.Block();
  private final Row parsed;
  private final Thread thread;
  private volatile @Nullable RuntimeException failure;
  private Row.Block block = new Row.Block();

  /** Starts to parse. The text is the thread's until this is closed. */
  RowsAhead(Separator separator, Reader text, long firstLine) {
    parsed = new Row(separator);
    for (int i = 1; i < BLOCKS; i++) {
      empty.add(new Row.Block());
    }
    thread = new Thread(() -> pump(text, firstLine), "sluice-rows");
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Refills a row with the next one, unless it returns false. What the parser threw is thrown after
   * the rows before it, with the row at the line of the fault.
   */
  boolean next(Row row) throws IOException {
    while (!block.moveInto(row)) {
      if (block == end) {
        throwFailure(row);
        return false;
      }
      empty.add(block);
      try {
        block = full.take();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while waiting for rows");
      }
    }
    return true;
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void throwFailure(Row row) {
    RuntimeException thrown = failure;
    if (thrown != null) {
      row.clear(parsed.line());
      throw thrown;
    }
  }

  private void pump(Reader text, long firstLine) {
    try {
      Iterator<Row> parser = parsed.parse(text, firstLine);
      for (boolean more = true; more; ) {
        Row.Block next = empty.take();
        try {
          more = fill(next, parser);
        } finally {
          full.add(next);
        }
      }
    } catch (RuntimeException e) {
      failure = e;
    } catch (InterruptedException | Error e) {
      // Else the rows so far would pass for the whole file.
      failure = new IllegalStateException("the parser stopped", e);
    } finally {
      full.add(end);
    }
  }

  private static boolean fill(Row.Block block, Iterator<Row> parser) {
    block.clear();
    while (!block.isFull()) {
      if (!parser.hasNext()) {
        return false;
      }
      block.add(parser.next());
    }
    return true;
  }
}

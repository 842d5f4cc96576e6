package dev.sluice.formats.input;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Splits a file's rows on a thread of its own, which is about half the work of reading them. They
 * come over in full blocks, so this is not for a pipe, whose rows must not wait.
 */
final class RowsAhead implements AutoCloseable {
  private static final int BLOCKS = 4;

  private final BlockingQueue<Block> empty = new ArrayBlockingQueue<>(BLOCKS);
  private final BlockingQueue<Block> full = new ArrayBlockingQueue<>(BLOCKS + 1);
  private final Block end = new Block();
  private final Thread thread;
  private volatile @Nullable Exception failure;
  private Block block = new Block();

  /** Starts to split. The splitter is the thread's until it has thrown, or this is closed. */
  RowsAhead(Splitter splitter) {
    for (int i = 1; i < BLOCKS; i++) {
      empty.add(new Block());
    }
    thread = new Thread(() -> pump(splitter), "sluice-rows");
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Returns the next block, which holds until the next call, or null at the end. What the splitter
   * threw is thrown after the rows before it.
   */
  @Nullable Block next() throws IOException {
    empty.add(block);
    try {
      block = full.take();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for rows");
    }
    if (block != end) {
      return block;
    } else if (failure instanceof IOException thrown) {
      throw thrown;
    } else if (failure instanceof RuntimeException thrown) {
      throw thrown;
    }
    return null;
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void pump(Splitter splitter) {
    try {
      for (boolean more = true; more; ) {
        Block next = empty.take();
        try {
          more = fill(next, splitter);
        } finally {
          full.add(next);
        }
      }
    } catch (IOException | RuntimeException e) {
      failure = e;
    } catch (InterruptedException | Error e) {
      // Else the rows so far would pass for the whole file.
      failure = new IllegalStateException("the parser stopped", e);
    } finally {
      full.add(end);
    }
  }

  private static boolean fill(Block block, Splitter splitter) throws IOException {
    block.clear();
    while (!block.isFull()) {
      if (!splitter.addRow(block)) {
        return false;
      }
      splitter.addRowsAtHand(block);
    }
    return true;
  }
}

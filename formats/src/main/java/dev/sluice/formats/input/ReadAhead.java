package dev.sluice.formats.input;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Reads and unpacks a stream on a thread of its own. That lets the parser's thread tell a pause in
 * a pipe from its end, and takes gzip's work off it.
 */
final class ReadAhead extends InputStream {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int QUEUED_CHUNKS = 16;
  private static final long PAUSE_NANOS = Duration.ofMillis(1).toNanos();
  private static final long TICK_NANOS = Duration.ofMillis(100).toNanos();
  private static final long MAX_HOLD_NANOS = Duration.ofMillis(20).toNanos();
  private static final byte[] END = {};

  /** Runs on the parser's thread, before it takes more bytes. */
  interface Watcher {
    /** The stream is silent if it has paused, or has only trickled for a while. */
    void beforeChunk(boolean silent) throws IOException;
  }

  private final BlockingQueue<byte[]> chunks = new ArrayBlockingQueue<>(QUEUED_CHUNKS);
  private final Watcher watcher;
  private volatile @Nullable IOException failure;
  private volatile boolean closed;

  private byte[] chunk = {};
  private int position;
  private boolean ended;
  private long silentAtNanos = System.nanoTime();

  ReadAhead(InputStream source, Watcher watcher) {
    this.watcher = watcher;
    Thread thread = new Thread(() -> pump(source), "sluice-input");
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Returns the first bytes, which are still to be read. It waits for {@code least} of them, and
   * then for a time, or until it has {@code most}.
   */
  byte[] peek(int least, int most, Duration wait) throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    head.writeBytes(chunk);
    while (head.size() < least && !ended) {
      head.writeBytes(take());
    }
    long deadline = System.nanoTime() + wait.toNanos();
    while (head.size() < most && !ended) {
      byte[] more = poll(deadline - System.nanoTime());
      if (more == null) {
        break;
      }
      head.writeBytes(more);
    }
    chunk = head.toByteArray();
    if (chunk.length == 0) {
      throwFailure();
    }
    return chunk;
  }

  /** Returns whether {@link #peek} reached the stream's end, and that a proper one. */
  boolean ended() {
    return ended && failure == null;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    while (position == chunk.length) {
      if (ended) {
        throwFailure();
        return -1;
      }
      chunk = take();
      position = 0;
    }
    int count = Math.min(length, chunk.length - position);
    System.arraycopy(chunk, position, into, offset, count);
    position += count;
    return count;
  }

  /** Lets a decoder go on to the chunk's end in one read. */
  @Override
  public int available() {
    return chunk.length - position;
  }

  /** Lets the thread go. An interrupt would close the file that it reads. */
  @Override
  public void close() {
    closed = true;
    chunks.clear();
  }

  private byte[] take() throws IOException {
    boolean trickling = chunks.isEmpty() && System.nanoTime() - silentAtNanos > MAX_HOLD_NANOS;
    byte[] next = trickling ? null : poll(PAUSE_NANOS);
    while (next == null) {
      watcher.beforeChunk(true);
      next = poll(TICK_NANOS);
      silentAtNanos = System.nanoTime();
    }
    watcher.beforeChunk(false);
    return next;
  }

  private byte @Nullable [] poll(long nanos) throws InterruptedIOException {
    try {
      byte[] next = chunks.poll(nanos, NANOSECONDS);
      ended = next == END;
      return next;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for input");
    }
  }

  private void throwFailure() throws IOException {
    IOException thrown = failure;
    if (thrown != null) {
      throw thrown;
    }
  }

  private void pump(InputStream source) {
    try {
      try {
        InputStream in = Gzip.unpack(source);
        byte[] buffer = new byte[CHUNK_BYTES];
        for (int count; !closed && (count = in.read(buffer)) >= 0; ) {
          chunks.put(Arrays.copyOf(buffer, count));
        }
      } catch (EOFException | ZipException e) {
        failure = new BadInputException("its gzip data is cut short or damaged");
      } catch (IOException | RuntimeException e) {
        failure = new BadInputException("it cannot be read: " + e.getMessage());
      }
      chunks.put(END);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

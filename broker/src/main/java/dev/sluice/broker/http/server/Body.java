package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;

import dev.sluice.formats.input.Gzip;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request's body: in memory if it is small, else in a file of the {@link Spool}.
 *
 * <p>Nothing reads a body until it is whole. So a slow sender holds no thread, a body that is cut
 * off stores nothing, and a large one is read as {@code pub} reads a file, with every line checked
 * first. One thread uses it at a time, and the last closes it.
 */
public final class Body implements AutoCloseable {
  private static final int MAX_MEMORY_BYTES = 1 << 20;
  private static final byte[] NONE = {};

  private final Spool spool;
  private byte[] bytes = NONE;
  private int length;
  private long size;
  private @Nullable Path file;

  // The spool's thread's own.
  private long appendedBytes;

  Body(Spool spool) {
    this.spool = spool;
  }

  /** Makes a body that is whole, of bytes that the caller gives up. */
  public static Body of(Spool spool, byte[] whole) {
    Body body = new Body(spool);
    body.replace(whole);
    body.length = whole.length;
    body.size = whole.length;
    return body;
  }

  /** Throws a {@link Problem} if a body is too long. */
  static void requireAtMost(long limit, long bodyBytes) {
    if (bodyBytes > limit) {
      throw new Problem(
          REQUEST_ENTITY_TOO_LARGE, "the body is over the limit of " + limit + " bytes");
    }
  }

  public long size() {
    return size;
  }

  /** Returns whether it is quick to read. Gzip ends with the size that it claims to unpack to. */
  public boolean isSmall() {
    if (file != null || length < Integer.BYTES || !Gzip.isPacked(bytes)) {
      return file == null;
    }
    int claimed = Integer.reverseBytes(ByteBuffer.wrap(bytes).getInt(length - Integer.BYTES));
    return Integer.toUnsignedLong(claimed) < MAX_MEMORY_BYTES;
  }

  /** Returns its file, or nothing if it is in memory. */
  public Optional<Path> file() {
    return Optional.ofNullable(file);
  }

  /** Returns all of it. That waits for the disk if it has a {@link #file}. */
  public byte[] bytes() throws IOException {
    if (file != null) {
      return Files.readAllBytes(file);
    }
    return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
  }

  /** Opens it for reading, from its start. */
  public InputStream open() throws IOException {
    return file != null ? Files.newInputStream(file) : new ByteArrayInputStream(bytes, 0, length);
  }

  void add(ByteBuf content) {
    int count = content.readableBytes();
    if (length + count > bytes.length) {
      replace(Arrays.copyOf(bytes, Math.max(length + count, 2 * length)));
    }
    content.getBytes(content.readerIndex(), bytes, length, count);
    length += count;
    size += count;
  }

  /** Returns whether what is in memory must go to the disk before anything else is done. */
  boolean mustSpill(boolean isWhole) {
    return length >= MAX_MEMORY_BYTES
        || (isWhole && file != null && length > 0)
        || (length > Room.FREE_BYTES && spool.room().isHalfFull());
  }

  /** Moves what is in memory to the end of its file. */
  CompletableFuture<Void> spill() {
    Path target = file != null ? file : spool.newFile();
    byte[] spilled = bytes;
    int count = length;
    file = target;
    bytes = NONE;
    length = 0;
    return CompletableFuture.runAsync(
        () -> {
          try {
            spool.append(target, spilled, count);
            appendedBytes += count;
          } finally {
            spool.room().take(-spilled.length);
          }
        },
        spool.thread());
  }

  private void replace(byte[] next) {
    spool.room().take((long) next.length - bytes.length);
    bytes = next;
  }

  @Override
  public void close() {
    replace(NONE);
    length = 0;
    Path spent = file;
    file = null;
    if (spent != null) {
      spool.thread().execute(() -> spool.remove(spent, appendedBytes));
    }
  }
}

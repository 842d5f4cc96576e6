package dev.sluice.client.session;

import dev.sluice.proto.Protocol;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Reading;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a publisher's readings, in order, into batches that each fit a frame. */
public final class Batcher {
  /** A batch of fewer rows joins the open one, so that small batches share a frame and an fsync. */
  private static final int MIN_WHOLE_ROWS = 64;

  private static final int MAX_BATCH_BYTES = 2 * BatchBuilder.FULL_BYTES;
  private static final int MAX_BATCH_ROWS = 4 * BatchBuilder.FULL_ROWS;
  private static final int SMALL_READING_BYTES = 4096;

  private final ArrayDeque<Batch> sealed = new ArrayDeque<>();
  private BatchBuilder open = new BatchBuilder();
  private long heaviestOpenBytes;
  private long sealedBytes;

  Batcher() {}

  /**
   * Cuts a batch into parts that each fit a frame.
   *
   * @throws IllegalArgumentException if a reading is too large
   */
  public static List<Batch> split(Batch batch) {
    List<Batch> parts = new ArrayList<>(1);
    split(batch, parts);
    return parts;
  }

  void add(Reading reading) {
    long bytes = reading.weight();
    requireFits(reading, bytes);
    if (bytes > heaviestOpenBytes) {
      // A far wider reading would give every earlier row an absent cell for each of its fields.
      if (bytes > 2 * heaviestOpenBytes + SMALL_READING_BYTES) {
        seal();
      }
      heaviestOpenBytes = bytes;
    }
    open.add(reading);
    if (open.isFull()) {
      seal();
    }
  }

  /** Adds all the rows, or, if one is too large, none. */
  void add(Batch batch) {
    if (batch.size() < MIN_WHOLE_ROWS && batch.weight() <= MAX_BATCH_BYTES) {
      batch.readings().forEach(this::add);
    } else {
      List<Batch> parts = split(batch.withPositions(null));
      seal();
      parts.forEach(this::keep);
    }
  }

  /** Closes the open batch, if it has rows. */
  void seal() {
    if (open.size() > 0) {
      split(open.build()).forEach(this::keep);
      heaviestOpenBytes = 0;
    }
  }

  /** Removes the oldest closed batch. */
  @Nullable Batch poll() {
    Batch batch = sealed.poll();
    if (batch != null) {
      sealedBytes -= batch.weight();
    }
    return batch;
  }

  long sealedBytes() {
    return sealedBytes;
  }

  void clear() {
    sealed.clear();
    sealedBytes = 0;
    open = new BatchBuilder();
  }

  private void keep(Batch batch) {
    sealed.add(batch);
    sealedBytes += batch.weight();
  }

  private static void split(Batch batch, List<Batch> parts) {
    int size = batch.size();
    if (size <= MAX_BATCH_ROWS && batch.weight() <= MAX_BATCH_BYTES) {
      parts.add(batch);
    } else if (size > 1) {
      split(batch.slice(0, size / 2), parts);
      split(batch.slice(size / 2, size), parts);
    } else if (size == 1) {
      requireFits(batch.reading(0), batch.reading(0).weight());
      parts.add(Batch.of(batch.readings()));
    }
  }

  private static void requireFits(Reading reading, long readingBytes) {
    if (readingBytes > Protocol.MAX_READING_BYTES) {
      throw new IllegalArgumentException(
          "a reading takes %d bytes; the limit is %d"
              .formatted(readingBytes, Protocol.MAX_READING_BYTES));
    } else if (readingBytes > Reading.MAX_FIELDS && reading.fields().size() > Reading.MAX_FIELDS) {
      throw new IllegalArgumentException(
          "a reading has %d fields; the limit is %d"
              .formatted(reading.fields().size(), Reading.MAX_FIELDS));
    }
  }
}

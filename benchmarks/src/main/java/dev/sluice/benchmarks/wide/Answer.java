package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The rows that a subscriber has had, as readings or as text. Any thread may use it. */
final class Answer {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final int BUFFER_BYTES = 1 << 16;

  private final List<Reading> readings = new ArrayList<>();
  private final List<Digest> texts = new ArrayList<>();
  private long rows;
  private long awaitedRows = Long.MAX_VALUE;
  private long firstRowNanos;

  /** Takes a row from the SDK, and reads each of its fields, as a program would. */
  void add(Reading row) {
    var unused = row.asMap();
    synchronized (this) {
      readings.add(row);
      count(1);
    }
  }

  /** Takes JSON Lines on a thread of its own, until they end or their source is closed. */
  void follow(InputStream lines) {
    Digest digest = new Digest();
    synchronized (this) {
      texts.add(digest);
    }
    new Thread(() -> read(lines, digest)).start();
  }

  private void read(InputStream lines, Digest digest) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      for (int length = lines.read(buffer); length >= 0; length = lines.read(buffer)) {
        synchronized (this) {
          long before = digest.rows();
          digest.add(buffer, 0, length);
          count(digest.rows() - before);
        }
      }
    } catch (IOException closed) {
      // If that was too soon, the rows that are missing show it.
    }
  }

  private void count(long more) {
    firstRowNanos = rows == 0 ? System.nanoTime() : firstRowNanos;
    rows += more;
    if (rows >= awaitedRows) {
      notifyAll();
    }
  }

  /** Returns once so many rows have come. */
  synchronized void await(long wantedRows) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    awaitedRows = wantedRows;
    while (rows < wantedRows) {
      long leftNanos = deadlineNanos - System.nanoTime();
      if (leftNanos <= 0) {
        throw new IllegalStateException("only %d of %d rows came".formatted(rows, wantedRows));
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
  }

  synchronized long firstRowNanos() {
    return firstRowNanos;
  }

  /** Throws unless the rows are those expected. */
  synchronized void require(Digest expected, String what) throws IOException {
    Digest all = Digest.of(readings);
    texts.forEach(all::add);
    if (!all.agreesWith(expected)) {
      throw new IllegalStateException(
          "%s: the %d rows are not the %d expected".formatted(what, rows, expected.rows()));
    }
  }
}

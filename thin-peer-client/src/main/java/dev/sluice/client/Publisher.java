package dev.sluice.client;

import dev.sluice.client.session.Outbox;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Publishes readings to one stream, in order. Thread-safe.
 *
 * <p>It batches by itself and has no timer: a lone reading leaves at once, and while batches are in
 * flight the next one grows. With 8 MB unacknowledged, as in a long outage, publishing blocks. A
 * reading is safe once it is {@linkplain #acknowledged acknowledged}, and no retry stores it twice.
 *
 * <p>A publisher fails if the broker refuses its readings or has lost its disk, or if the peer
 * gives up. From then on each call throws the reason; make another to go on.
 */
public final class Publisher implements AutoCloseable {
  private static final String CLOSED = "the publisher is closed";

  private final SharedSession shared;
  private final Sender sender;
  private final Executor completer;
  private final Duration closeTimeout;

  // Guarded by the shared lock.
  private final Outbox outbox;
  private boolean closed;

  Publisher(
      SharedSession shared,
      Sender sender,
      Executor completer,
      Duration closeTimeout,
      Outbox outbox) {
    this.shared = shared;
    this.sender = sender;
    this.completer = completer;
    this.closeTimeout = closeTimeout;
    this.outbox = outbox;
  }

  /**
   * Publishes a reading, without waiting for it to be stored.
   *
   * @throws IllegalArgumentException if it is larger than 4 MB; the publisher is unharmed
   * @throws SluiceException if the publisher has failed or is closed
   */
  public void publish(Reading reading) {
    shared.lock();
    try {
      awaitRoom();
      outbox.add(reading);
      sender.writeIfSmall();
    } finally {
      shared.unlock();
    }
  }

  /** Publishes a record, as {@link Reading#from(Record)} reads it. */
  public void publish(Record record) {
    publish(Reading.from(record));
  }

  /**
   * Publishes a batch's readings, with its times if it has any. A large batch is sent in parts.
   *
   * @throws IllegalArgumentException if a reading is larger than 4 MB; then none is published
   * @throws SluiceException if the publisher has failed or is closed
   */
  public void publish(Batch batch) {
    shared.run(
        () -> {
          awaitRoom();
          outbox.add(batch);
        });
  }

  /**
   * Waits until all that was published before this call is stored, through any outage.
   *
   * @throws SluiceException if the publisher fails first; {@link #acknowledged} is then final
   */
  public void flush() {
    check(Threads.await(shared.get(outbox::flush)));
  }

  /**
   * Returns a future of what {@link #flush} does, without waiting. It is completed on a thread that
   * serves neither the socket nor the callbacks.
   */
  public CompletableFuture<Void> flushAsync() {
    return shared.get(outbox::flush).thenAcceptAsync(this::check, completer);
  }

  /** Returns how many readings are on the broker's disk. They are the first that were published. */
  public long acknowledged() {
    return shared.get(outbox::acknowledged);
  }

  /**
   * Takes no more readings, and flushes for at most {@link PeerOptions#closeTimeout}. Closing again
   * does nothing.
   *
   * @throws SluiceException if readings stayed unacknowledged
   */
  @Override
  public void close() {
    CompletableFuture<Optional<String>> flushed =
        shared.get(
            () -> {
              boolean again = closed;
              closed = true;
              shared.room.signalAll();
              return again ? CompletableFuture.completedFuture(Optional.empty()) : outbox.flush();
            });
    Deadline.in(closeTimeout).await(flushed);
    if (!flushed.isDone()) {
      shared.run(() -> outbox.abandon(CLOSED));
    }
    check(flushed.join());
  }

  private void awaitRoom() {
    try {
      while (true) {
        check(outbox.failure());
        shared.requireOpen();
        if (closed) {
          throw new SluiceException(CLOSED);
        } else if (outbox.hasRoom()) {
          return;
        }
        shared.await(shared.room, Long.MAX_VALUE);
      }
    } catch (InterruptedException e) {
      throw SluiceException.interrupted(e);
    }
  }

  private void check(Optional<String> failure) {
    if (failure.isPresent()) {
      shared.run(outbox::failureReported);
      OptionalLong bad = shared.get(outbox::badReading);
      throw bad.isPresent()
          ? new ReadingException(failure.get(), bad.getAsLong())
          : new SluiceException(failure.get());
    }
  }
}

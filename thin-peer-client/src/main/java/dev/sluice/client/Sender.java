package dev.sluice.client;

import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Ping;
import dev.sluice.readings.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes what the session sends, and pings when it sends nothing. That is the job of a thread of
 * its own, so that a full socket holds up neither the reader nor the program. But a lone small
 * message is written by the thread that made it, which saves waking another.
 */
final class Sender {
  private static final long PING_NANOS = Protocol.PING_INTERVAL.toNanos();
  private static final int SMALL_BATCH_BYTES = 4096;
  private static final Message PING =
      Message.of(Frame.newBuilder().setPing(Ping.getDefaultInstance()));

  private final SharedSession shared;

  // Guarded by the shared lock.
  private @Nullable Connection connection;
  private long wroteAtNanos;

  Sender(SharedSession shared) {
    this.shared = shared;
  }

  /** Writes to this connection from now on, or to none. The caller holds the lock. */
  void use(@Nullable Connection next) {
    connection = next;
    wroteAtNanos = System.nanoTime();
    shared.outgoing.clear();
    shared.output.signal();
  }

  /** The writer thread. It ends with the session. */
  void run() {
    shared.lock();
    try {
      while (!shared.hasEnded()) {
        long untilPingNanos = PING_NANOS - (System.nanoTime() - wroteAtNanos);
        if (connection == null || shared.writing) {
          shared.await(shared.output, PING_NANOS);
        } else if (!shared.outgoing.isEmpty()) {
          write(connection);
        } else if (untilPingNanos <= 0) {
          shared.outgoing.add(PING);
        } else {
          shared.await(shared.output, untilPingNanos);
        }
      }
    } catch (InterruptedException e) {
      shared.end("the peer's writer thread was interrupted");
    } finally {
      shared.unlock();
    }
  }

  /** Writes a lone small message at once. The caller holds the lock, which is let go meanwhile. */
  void writeIfSmall() {
    if (shared.outgoing.size() == 1 && !shared.writing && connection != null) {
      List<Batch> batches = shared.outgoing.get(0).batches();
      if (batches.size() == 1 && batches.get(0).weight() <= SMALL_BATCH_BYTES) {
        write(connection);
      }
    }
  }

  private void write(Connection to) {
    List<Message> messages = List.copyOf(shared.outgoing);
    shared.outgoing.clear();
    shared.writing = true;
    shared.unlock();
    try {
      to.write(messages);
    } catch (RuntimeException e) {
      // Sending it again after a reconnect would fail the same way, for ever.
      shared.end("a message cannot be encoded: " + e.getMessage());
      to.close();
    } finally {
      shared.lock();
      shared.writing = false;
      wroteAtNanos = System.nanoTime();
    }
  }
}

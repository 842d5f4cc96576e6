package dev.sluice.client;

import dev.sluice.client.session.Session;
import dev.sluice.proto.Message;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The session behind a peer's one lock, which also guards the queues of the threads around it.
 * Whoever lets go of the lock wakes the threads that now have work. It is never held during I/O or
 * a callback.
 */
final class SharedSession {
  private final ReentrantLock lock = new ReentrantLock();

  // A site deals publishers to its partitions by id, so consecutive ones spread evenly.
  final Session session =
      new Session(new AtomicLong(new SecureRandom().nextLong())::getAndIncrement);

  /** What the session has sent and the socket has not yet been given. */
  final List<Message> outgoing = new ArrayList<>();

  /** Signalled for the writer, when there is something {@link #outgoing}. */
  final Condition output = lock.newCondition();

  /** Signalled for the callback thread, when it may have work. */
  final Condition work = lock.newCondition();

  /** Signalled when a publisher may have room, or have failed. */
  final Condition room = lock.newCondition();

  /** Signalled when a callback has returned. */
  final Condition returned = lock.newCondition();

  /** Some thread is writing to the socket, and will look at {@link #outgoing} afterwards. */
  boolean writing;

  private @Nullable String refusal;
  private boolean ended;

  @SuppressWarnings("LockNotBeforeTry") // The caller's try follows.
  void lock() {
    lock.lock();
  }

  void unlock() {
    wakeOthers();
    lock.unlock();
  }

  void run(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  <T> T get(Supplier<T> action) {
    lock();
    try {
      return action.get();
    } finally {
      unlock();
    }
  }

  /** Lets go of the lock until a signal comes, or the time is up. Returns the time that is left. */
  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  long await(Condition condition, long nanos) throws InterruptedException {
    wakeOthers();
    return condition.awaitNanos(nanos);
  }

  /** Throws if the peer takes no more work. The caller holds the lock. */
  void requireOpen() {
    if (refusal != null) {
      throw new SluiceException(refusal);
    }
  }

  /** Takes no more work, and goes on with what it has. */
  void refuse(String reason) {
    run(
        () -> {
          refusal = refusal == null ? reason : refusal;
          room.signalAll();
        });
  }

  /** Takes no more work, and fails what it has. */
  void end(String reason) {
    run(
        () -> {
          refuse(reason);
          ended = true;
          session.end(reason);
          work.signal();
        });
  }

  /** Returns whether {@link #end} has been called. The caller holds the lock. */
  boolean hasEnded() {
    return ended;
  }

  private void wakeOthers() {
    if (!writing && !outgoing.isEmpty()) {
      output.signal();
    }
    if (session.hasEvents()) {
      work.signal();
    }
  }
}

package dev.sluice.broker.net;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries what the core's loop sends to a socket's thread, which may be the same thread, and holds
 * each back for the other. All that one turn of the loop sends crosses in one list. It is used on
 * the loop, except where a method says otherwise.
 *
 * @param <T> what is sent, before it is encoded
 */
public final class Conveyor<T> {
  /** The connection that a conveyor serves. */
  public interface Owner<T> {
    /** Returns the backlog past which it is not writable. Any thread may ask. */
    long fullBytes();

    /** Returns the backlog at which it is writable again. Any thread may ask. */
    long drainedBytes();

    /** Takes a turn's items, on the socket's thread, and calls {@link #shrink} as they leave. */
    void write(List<T> items, long weight);

    /** Goes on reading, on the socket's thread. */
    void resumeReading();

    /** Hears, on the loop, that it is writable again. */
    void onWritable();
  }

  private final CoreLoop loop;
  private final EventLoop socketThread;
  private final Owner<T> owner;
  private final Runnable flush = this::flush;

  // Shared by both threads.
  private final AtomicLong flushedBytes = new AtomicLong();
  private volatile boolean writable = true;
  private volatile boolean reading = true;

  // The loop's.
  private List<T> unflushed = new ArrayList<>();
  private long unflushedBytes;

  Conveyor(CoreLoop loop, Channel channel, Owner<T> owner) {
    this.loop = loop;
    this.socketThread = channel.eventLoop();
    this.owner = owner;
  }

  /** Queues an item, writable or not, which adds its weight to the backlog. */
  public void send(T item, long weight) {
    assert loop.isCurrent();
    if (unflushed.isEmpty()) {
      loop.afterTurn(flush);
    }
    unflushed.add(item);
    unflushedBytes += weight;
    if (backlogBytes() > owner.fullBytes()) {
      writable = false;
    }
  }

  /** Has this turn's items leave before those of other connections. Called before a send. */
  void goFirst() {
    if (unflushed.isEmpty()) {
      loop.firstAfterTurn(flush);
    }
  }

  /** Hands over what is queued, without waiting for the end of the turn. */
  public void flush() {
    if (!unflushed.isEmpty()) {
      List<T> items = unflushed;
      long weight = unflushedBytes;
      flushedBytes.addAndGet(weight);
      unflushed = new ArrayList<>();
      unflushedBytes = 0;
      onSocketThread(() -> owner.write(items, weight));
    }
  }

  /** Takes bytes off the backlog, or adds them if negative. Called on the socket's thread. */
  public void shrink(long bytes) {
    if (flushedBytes.addAndGet(-bytes) <= owner.drainedBytes() && !writable) {
      loop.execute(this::checkWritable);
    }
  }

  /** Returns whether little is queued. Once this is false, {@link Owner#onWritable} follows. */
  public boolean isWritable() {
    return writable;
  }

  /** Returns whether the loop wants more input. Any thread may ask. */
  public boolean isReading() {
    return reading;
  }

  /** Stops or resumes reading. */
  public void setReading(boolean wanted) {
    boolean resumes = wanted && !reading;
    reading = wanted;
    if (resumes) {
      resumeReading();
    }
  }

  /** Has the socket's thread try to read again, and never from inside this call. */
  public void resumeReading() {
    CoreLoop.on(socketThread, owner::resumeReading);
  }

  /** Runs a task on the socket's thread: at once, if that is this one. */
  public void onSocketThread(Runnable task) {
    if (socketThread.inEventLoop()) {
      task.run();
    } else {
      CoreLoop.on(socketThread, task);
    }
  }

  private long backlogBytes() {
    return unflushedBytes + flushedBytes.get();
  }

  private void checkWritable() {
    if (!writable && backlogBytes() <= owner.drainedBytes()) {
      writable = true;
      owner.onWritable();
    }
  }
}

package dev.sluice.broker.log;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An ordered map of bytes on a disk. Keys sort as unsigned bytes. Calls block; one thread writes
 * while any number read. A store checks what it reads, and throws rather than return damaged bytes.
 */
public interface Store {
  /** Returns a key's value, or null if it has none. */
  byte @Nullable [] get(byte[] key) throws IOException;

  /** Visits the keys from {@code from} up to {@code to}, in order, until the visitor declines. */
  void scan(byte[] from, byte[] to, Visitor visitor) throws IOException;

  /**
   * Makes all of the changes or none, in order. They can be read at once, but a crash may undo them
   * until {@link #sync} returns. If this throws, they may or may not have been made.
   */
  void write(List<Change> changes) throws IOException;

  /** Removes the keys from {@code from} up to {@code to}, as one write. Any thread may. */
  void remove(byte[] from, byte[] to) throws IOException;

  /** Gives back the space of keys that have been removed, now rather than in time. It is slow. */
  default void reclaim(byte[] from, byte[] to) throws IOException {}

  /** Returns once every earlier write would survive a loss of power. */
  void sync() throws IOException;

  /** Writes and then syncs, which a store may do faster in one step. */
  default void writeDurably(List<Change> changes) throws IOException {
    write(changes);
    sync();
  }

  /** The store cannot be read for now, through no fault of what it holds. */
  final class Unavailable extends UncheckedIOException {
    /** Wraps the failure. */
    public Unavailable(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** The store has removed what was asked for, by a rule of its own. That is no damage. */
  final class Expired extends IOException {
    /** Takes the reason, as a subscriber is to read it. */
    public Expired(String reason) {
      super(reason);
    }
  }

  /** The store has made none of a write's changes, since it cannot take one of its streams. */
  final class Unfit extends IOException {
    /** Takes the reason, as a publisher is to read it. */
    public Unfit(String reason) {
      super(reason);
    }
  }

  /** Sets a key, or with a null value removes it. */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Change(byte[] key, byte @Nullable [] value) {}

  /** Takes the entries of a scan. */
  interface Visitor {
    /** Returns whether to go on. */
    boolean visit(byte[] key, byte[] value) throws IOException;
  }
}

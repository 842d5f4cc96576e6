package dev.sluice.broker.log.rocks;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/**
 * One RocksDB, which looks after itself, since nobody is there to. Any thread may call it.
 *
 * <ul>
 *   <li>RocksDB takes no more writes once one has failed, so the next write opens it again.
 *   <li>On a full disk it opens for reading alone, and each write tries again.
 *   <li>Damage that keeps it from opening or writing is set aside by {@link Salvage}.
 * </ul>
 */
final class Database implements Closeable {
  private static final String CLOSED = "the data folder is closed";

  private static final long REOPEN_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  private static final long SALVAGE_INTERVAL_NANOS = Duration.ofMinutes(10).toNanos();

  final Path folder;
  final Tuning tuning;

  /** What it holds must last. If not, it is never opened again or mended. */
  final boolean durable;

  // A call into a closed database would crash the JVM, so closing waits for those under way.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private @Nullable RocksDB db;
  private boolean closed;
  private long openedNanos;

  /** Why it cannot be written, until it has been opened again. */
  private volatile @Nullable RocksDBException fault;

  /** Makes one that is yet to be opened. It closes the tuning with itself. */
  Database(Path folder, Tuning tuning, boolean durable) {
    this.folder = folder;
    this.tuning = tuning;
    this.durable = durable;
  }

  /** Opens it as it is. */
  void open() throws RocksDBException {
    db = RocksDB.open(tuning.options, folder.toString());
    fault = null;
  }

  /** Opens it again if a write has failed, unless that was tried a moment ago. */
  void reopenIfDue() throws IOException {
    RocksDBException earlier = fault;
    if (earlier != null && System.nanoTime() - openedNanos >= REOPEN_INTERVAL_NANOS) {
      reconnect(earlier);
    }
  }

  /** Opens it, mended if need be. */
  void connect() throws RocksDBException, IOException {
    openedNanos = System.nanoTime();
    Salvage.finishInterrupted(folder);
    try {
      open();
    } catch (RocksDBException e) {
      fault = e;
      if (isDamage(e)) {
        salvage(e);
      } else if (isFull(e)) {
        serveWhatThereIs(e);
      } else {
        throw e;
      }
    }
  }

  /** Opens it for reading alone. Each write then tries to open it again. */
  private void serveWhatThereIs(RocksDBException why) throws RocksDBException {
    fault = why;
    try (Options lenient = new Options(tuning.options).setParanoidChecks(false)) {
      db = RocksDB.openReadOnly(lenient, folder.toString());
    }
  }

  private void salvage(RocksDBException damage) throws RocksDBException, IOException {
    try {
      Salvage.rebuild(folder, tuning, String.valueOf(damage.getMessage()));
    } catch (RocksDBException e) {
      Salvage.abandon(folder, tuning);
      // Another copy is not tried for a while, since it would fill the disk again.
      openedNanos = System.nanoTime() + SALVAGE_INTERVAL_NANOS;
      serveWhatThereIs(e);
      return;
    }
    open();
  }

  /** Sets damage aside, if that is why a call failed; else throws the failure. */
  void mend(IOException failure) throws IOException {
    if (!(failure.getCause() instanceof RocksDBException cause && isDamage(cause))) {
      throw failure;
    }
    reconnect(cause);
  }

  private void reconnect(RocksDBException cause) throws IOException {
    closing.writeLock().lock();
    try {
      if (!closed) {
        disconnect();
        try {
          if (isDamage(cause)) {
            salvage(cause);
          } else {
            connect();
          }
        } catch (RocksDBException e) {
          serveWhatThereIs(e);
        }
      }
    } catch (RocksDBException e) {
      throw new IOException(explain(e), e);
    } finally {
      closing.writeLock().unlock();
    }
  }

  private static boolean isDamage(RocksDBException e) {
    Status status = e.getStatus();
    String message = String.valueOf(e.getMessage());
    return (status != null && status.getCode() == Status.Code.Corruption)
        || message.contains("No such file or directory")
        || message.contains("wal_dir contains existing log file");
  }

  private static boolean isFull(Exception e) {
    String message = String.valueOf(e.getMessage());
    return message.contains("No space left on device") || message.contains("quota exceeded");
  }

  /** RocksDB has no status code for most of these, only its words. */
  static String explain(Exception e) {
    String message = String.valueOf(e.getMessage());
    if (message.contains("While lock file") || message.contains("lock hold by current process")) {
      return "it is locked by another broker";
    } else if (isFull(e)) {
      return "its disk is full";
    }
    return message.contains("Permission denied") ? "it is not writable: " + message : message;
  }

  private void disconnect() {
    if (db != null) {
      db.close();
      db = null;
    }
  }

  /** Makes a call that writes, unless an earlier one has failed. */
  void change(Call call) throws IOException {
    use(
        open -> {
          RocksDBException earlier = fault;
          if (earlier != null) {
            throw earlier;
          }
          try {
            call.run(open);
          } catch (RocksDBException e) {
            // Scratch space that was opened again would have lost writes in silence.
            fault = durable ? e : null;
            throw e;
          }
        });
  }

  /** Makes a call while it cannot be closed. */
  void use(Call call) throws IOException {
    closing.readLock().lock();
    try {
      if (db == null) {
        throw new IOException(CLOSED);
      }
      call.run(db);
    } catch (RocksDBException e) {
      throw new IOException(explain(e), e);
    } finally {
      closing.readLock().unlock();
    }
  }

  interface Call {
    void run(RocksDB open) throws RocksDBException, IOException;
  }

  /** Returns whether a call failed through no fault of what is stored. */
  static boolean isPassing(IOException e) {
    return CLOSED.equals(e.getMessage())
        || String.valueOf(e.getMessage()).contains("Too many open files");
  }

  /** Waits for the calls under way, and frees the folder. Later calls throw. */
  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      closed = true;
      disconnect();
      tuning.close();
    } finally {
      closing.writeLock().unlock();
    }
  }
}

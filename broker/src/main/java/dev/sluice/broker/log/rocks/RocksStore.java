package dev.sluice.broker.log.rocks;

import dev.sluice.broker.log.Store;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A store in a data folder. It looks after itself, since nobody is there to.
 *
 * <ul>
 *   <li>RocksDB takes no more writes once one has failed, so the next write opens it again.
 *   <li>On a full disk it opens for reading alone, and each write tries again.
 *   <li>Damage that keeps it from opening or writing is set aside by {@link Salvage}.
 * </ul>
 */
public final class RocksStore implements Store, Closeable {
  private static final String SCRATCH = "scratch";
  private static final String CLOSED = "the data folder is closed";

  /** Scratch space leaves the log this much of the disk, or a tenth of a small one. */
  private static final long RESERVE_BYTES = 1L << 30;

  private static final long REOPEN_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long SALVAGE_INTERVAL_NANOS = Duration.ofMinutes(10).toNanos();

  /** Blob files are rewritten only once an eighth of the store, and this much, is garbage. */
  private static final long TOLERATED_GARBAGE_BYTES = 16 << 20;

  private final Path database;
  private final Tuning tuning;
  private final boolean durable;

  // A call into a closed database would crash the JVM, so closing waits for those under way.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private final Object reclaiming = new Object();
  private @Nullable RocksDB db;
  private boolean closed;
  private long openedNanos;

  /** Why it cannot be written, until it has been opened again. */
  private volatile @Nullable RocksDBException fault;

  private RocksStore(Path database, Tuning tuning, boolean durable) {
    this.database = database;
    this.tuning = tuning;
    this.durable = durable;
  }

  /**
   * Opens a data folder, making it if need be.
   *
   * @throws IOException with a message for the user, if the folder is locked by another broker, is
   *     not writable, is a file, or is of a newer format
   */
  public static RocksStore open(Path folder) throws IOException {
    Path database = DataFolder.prepare(folder);
    NativeLibrary.load();
    RocksStore store = new RocksStore(database, new Tuning(), true);
    try (Options any = new Options()) {
      store.connect();
      RocksDB.destroyDB(folder.resolve(SCRATCH).toString(), any);
      return store;
    } catch (RocksDBException | IOException e) {
      store.close();
      throw DataFolder.unusable(folder, explain(e));
    }
  }

  /** Opens a data folder that a broker has used. */
  public static RocksStore openExisting(Path folder) throws IOException {
    DataFolder.requireExisting(folder);
    return open(folder);
  }

  /** Opens the scratch space of a data folder that is open: empty, for lookups, not durable. */
  public static RocksStore openScratch(Path folder) throws IOException {
    RocksStore store = new RocksStore(folder.resolve(SCRATCH), new Tuning().forScratch(), false);
    try {
      store.db = RocksDB.open(store.tuning.options, store.database.toString());
      return store;
    } catch (RocksDBException e) {
      store.close();
      throw DataFolder.unusable(folder, explain(e));
    }
  }

  private void connect() throws RocksDBException, IOException {
    openedNanos = System.nanoTime();
    Salvage.finishInterrupted(database);
    try {
      db = RocksDB.open(tuning.options, database.toString());
      fault = null;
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
      db = RocksDB.openReadOnly(lenient, database.toString());
    }
  }

  private void salvage(RocksDBException damage) throws RocksDBException, IOException {
    try {
      Salvage.rebuild(database, tuning, String.valueOf(damage.getMessage()));
    } catch (RocksDBException e) {
      Salvage.abandon(database, tuning);
      // Another copy is not tried for a while, since it would fill the disk again.
      openedNanos = System.nanoTime() + SALVAGE_INTERVAL_NANOS;
      serveWhatThereIs(e);
      return;
    }
    db = RocksDB.open(tuning.options, database.toString());
    fault = null;
  }

  /** Work that cannot go on without what it reads. */
  public interface Vital<T> {
    /** Does it. */
    T run() throws IOException;
  }

  /** Does work, and if that meets damage, sets the damage aside and does it again. */
  public <T> T mending(Vital<T> work) throws IOException {
    try {
      return work.run();
    } catch (IOException e) {
      mend(e);
      return work.run();
    }
  }

  private void mend(IOException failure) throws IOException {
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
  private static String explain(Exception e) {
    String message = String.valueOf(e.getMessage());
    if (message.contains("While lock file") || message.contains("lock hold by current process")) {
      return "it is locked by another broker";
    } else if (isFull(e)) {
      return "its disk is full";
    }
    return message.contains("Permission denied") ? "it is not writable: " + message : message;
  }

  @Override
  public byte @Nullable [] get(byte[] key) throws IOException {
    byte[][] value = new byte[1][];
    Vital<Boolean> lookUp =
        () -> {
          use(open -> value[0] = open.get(key));
          return true;
        };
    // The log looks up only what it needs in order to write.
    var unused = durable ? mending(lookUp) : lookUp.run();
    return value[0];
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
    try {
      visit(from, to, visitor);
    } catch (IOException e) {
      if (CLOSED.equals(e.getMessage())
          || String.valueOf(e.getMessage()).contains("Too many open files")) {
        throw new Unavailable(e);
      }
      throw e;
    }
  }

  private void visit(byte[] from, byte[] to, Visitor visitor) throws IOException {
    use(
        open -> {
          try (Slice bound = new Slice(to);
              ReadOptions bounded = new ReadOptions().setIterateUpperBound(bound);
              RocksIterator entries = open.newIterator(bounded)) {
            entries.seek(from);
            while (entries.isValid() && visitor.visit(entries.key(), entries.value())) {
              entries.next();
            }
            entries.status();
          }
        });
  }

  @Override
  public void write(List<Change> changes) throws IOException {
    write(changes, tuning.writes);
  }

  @Override
  public void writeDurably(List<Change> changes) throws IOException {
    write(changes, tuning.syncedWrites);
  }

  private void write(List<Change> changes, WriteOptions options) throws IOException {
    if (!durable) {
      requireRoomForScratch();
    }
    RocksDBException earlier = fault;
    if (earlier != null && System.nanoTime() - openedNanos >= REOPEN_INTERVAL_NANOS) {
      reconnect(earlier);
    }
    change(
        open -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (Change change : changes) {
              if (change.value() == null) {
                batch.delete(change.key());
              } else {
                batch.put(change.key(), change.value());
              }
            }
            open.write(options, batch);
          }
        });
  }

  @Override
  public void remove(byte[] from, byte[] to) throws IOException {
    change(
        open -> {
          open.deleteRange(tuning.writes, from, to);
          if (!durable) {
            // Whole files go at once. A log's would leave their blobs behind.
            open.deleteFilesInRanges(open.getDefaultColumnFamily(), List.of(from, to), false);
          }
        });
  }

  @Override
  public void reclaim(byte[] from, byte[] to) throws IOException {
    synchronized (reclaiming) {
      use(
          open -> {
            open.compactRange(from, to);
            long bytes = open.getLongProperty("rocksdb.live-blob-file-size");
            long garbage = open.getLongProperty("rocksdb.live-blob-file-garbage-size");
            // Collecting rewrites the tables too, so they count toward what makes it worthwhile.
            long tables = open.getLongProperty("rocksdb.live-sst-files-size");
            if (garbage > Math.max(TOLERATED_GARBAGE_BYTES, (bytes + tables) / 8)) {
              collectGarbage(open, Math.min(1, 2.0 * garbage / bytes));
            }
          });
    }
  }

  // A blob file goes only with its last value, so a few of a stream that is kept can hold many.
  private static void collectGarbage(RocksDB open, double oldestPart) throws RocksDBException {
    open.setOptions(
        MutableColumnFamilyOptions.builder()
            .setEnableBlobGarbageCollection(true)
            .setBlobGarbageCollectionAgeCutoff(oldestPart)
            .build());
    try (CompactRangeOptions all =
        new CompactRangeOptions()
            .setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForce)) {
      open.compactRange(open.getDefaultColumnFamily(), null, null, all);
    } finally {
      open.setOptions(
          MutableColumnFamilyOptions.builder().setEnableBlobGarbageCollection(false).build());
    }
  }

  @Override
  public void sync() throws IOException {
    change(RocksDB::syncWal);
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

  private void requireRoomForScratch() throws IOException {
    File disk = database.toFile();
    if (disk.getUsableSpace() < Math.min(RESERVE_BYTES, disk.getTotalSpace() / 10)) {
      throw new IOException("the broker's disk is nearly full, and the rest is kept for its log");
    }
  }

  private void disconnect() {
    if (db != null) {
      db.close();
      db = null;
    }
  }

  private void change(Call call) throws IOException {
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

  private void use(Call call) throws IOException {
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

  private interface Call {
    void run(RocksDB open) throws RocksDBException, IOException;
  }
}

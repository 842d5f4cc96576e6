package dev.sluice.broker.log.rocks;

import dev.sluice.broker.log.Store;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** A store in a data folder, or the scratch space beside it, as a RocksDB {@link Database}. */
public final class RocksStore implements Store, Closeable {
  private static final String SCRATCH = "scratch";

  /** Scratch space leaves the log this much of the disk, or a tenth of a small one. */
  private static final long RESERVE_BYTES = 1L << 30;

  /** Blob files are rewritten only once an eighth of the store, and this much, is garbage. */
  private static final long TOLERATED_GARBAGE_BYTES = 16 << 20;

  private final Database database;
  private final Object reclaiming = new Object();

  private RocksStore(Database database) {
    this.database = database;
  }

  /**
   * Opens a data folder, making it if need be.
   *
   * @throws IOException with a message for the user, if the folder is locked by another broker, is
   *     not writable, is a file, or is of a newer format
   */
  public static RocksStore open(Path folder) throws IOException {
    Path log = DataFolder.prepare(folder);
    NativeLibrary.load();
    Database database = new Database(log, new Tuning(), /* durable= */ true);
    try (Options any = new Options()) {
      database.connect();
      RocksDB.destroyDB(folder.resolve(SCRATCH).toString(), any);
      return new RocksStore(database);
    } catch (RocksDBException | IOException e) {
      database.close();
      throw DataFolder.unusable(folder, Database.explain(e));
    }
  }

  /** Opens a data folder that a broker has used. */
  public static RocksStore openExisting(Path folder) throws IOException {
    DataFolder.requireExisting(folder);
    return open(folder);
  }

  /** Opens the scratch space of a data folder that is open: empty, for lookups, not durable. */
  public static RocksStore openScratch(Path folder) throws IOException {
    Database database =
        new Database(folder.resolve(SCRATCH), new Tuning().forScratch(), /* durable= */ false);
    try {
      database.open();
      return new RocksStore(database);
    } catch (RocksDBException e) {
      database.close();
      throw DataFolder.unusable(folder, Database.explain(e));
    }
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
      database.mend(e);
      return work.run();
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) throws IOException {
    byte[][] value = new byte[1][];
    Vital<byte[][]> lookUp =
        () -> {
          database.use(open -> value[0] = open.get(key));
          return value;
        };
    // The log looks up only what it needs in order to write.
    return (database.durable ? mending(lookUp) : lookUp.run())[0];
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
    try {
      visit(from, to, visitor);
    } catch (IOException e) {
      if (Database.isPassing(e)) {
        throw new Unavailable(e);
      }
      throw e;
    }
  }

  private void visit(byte[] from, byte[] to, Visitor visitor) throws IOException {
    database.use(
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
    write(changes, database.tuning.writes);
  }

  @Override
  public void writeDurably(List<Change> changes) throws IOException {
    write(changes, database.tuning.syncedWrites);
  }

  private void write(List<Change> changes, WriteOptions options) throws IOException {
    if (!database.durable) {
      requireRoomForScratch();
    }
    database.reopenIfDue();
    database.change(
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
    database.change(
        open -> {
          open.deleteRange(database.tuning.writes, from, to);
          if (!database.durable) {
            // Whole files go at once. A log's would leave their blobs behind.
            open.deleteFilesInRanges(open.getDefaultColumnFamily(), List.of(from, to), false);
          }
        });
  }

  @Override
  public void reclaim(byte[] from, byte[] to) throws IOException {
    synchronized (reclaiming) {
      database.use(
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
    database.change(RocksDB::syncWal);
  }

  /** Waits for the calls under way, and frees the folder. Later calls throw. */
  @Override
  public void close() {
    database.close();
  }

  private void requireRoomForScratch() throws IOException {
    File disk = database.folder.toFile();
    if (disk.getUsableSpace() < Math.min(RESERVE_BYTES, disk.getTotalSpace() / 10)) {
      throw new IOException("the broker's disk is nearly full, and the rest is kept for its log");
    }
  }
}

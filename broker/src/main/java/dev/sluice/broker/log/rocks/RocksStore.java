package dev.sluice.broker.log.rocks;

import dev.sluice.broker.log.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A store in a data folder, tuned for a log of large values that never change.
 *
 * <p>Large values go to blob files, which compaction never rewrites, so a batch reaches the disk
 * twice: in the write-ahead log and in its blob. Memory is three write buffers and one block cache,
 * 32 MB in all; recent batches are cached above the log, and older ones by the operating system.
 */
public final class RocksStore implements Store, Closeable {
  // Also bounds what a start after a crash must replay.
  private static final long WRITE_BUFFER_BYTES = 8 << 20;
  private static final int WRITE_BUFFERS = 3;
  private static final long BLOCK_CACHE_BYTES = 8 << 20;
  private static final long MIN_BLOB_BYTES = 2 << 10;
  private static final long INFO_LOG_BYTES = 1 << 20;
  private static final long MANIFEST_BYTES = 8 << 20;
  private static final int MAX_OPEN_FILES = 256;
  private static final String SCRATCH = "scratch";
  private static final int BLOOM_BITS_PER_KEY = 10;

  private final Cache blockCache = new LRUCache(BLOCK_CACHE_BYTES);
  private final Filter bloom = new BloomFilter(BLOOM_BITS_PER_KEY);
  private final Options options;
  private final WriteOptions unsynced = new WriteOptions();
  private final RocksDB db;

  // A call into a closed database would crash the JVM, so closing waits for those under way.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private boolean closed;

  private RocksStore(Path folder, Path database, boolean scratch) throws IOException {
    options = options(blockCache);
    try {
      if (scratch) {
        unsynced.setDisableWAL(true);
        options
            .setRecycleLogFileNum(0)
            .setEnableBlobFiles(false)
            .setAvoidFlushDuringShutdown(true)
            .setTableFormatConfig(
                new BlockBasedTableConfig().setBlockCache(blockCache).setFilterPolicy(bloom));
      }
      db = RocksDB.open(options, database.toString());
    } catch (RocksDBException e) {
      closeOptions();
      throw DataFolder.unusable(folder, whyNotOpened(String.valueOf(e.getMessage())));
    }
  }

  /**
   * Opens a data folder, making it if need be.
   *
   * @throws IOException with a message for the user, if the folder is locked by another broker, is
   *     not writable, is a file, is damaged, or is of a newer format
   */
  public static RocksStore open(Path folder) throws IOException {
    Path database = DataFolder.prepare(folder);
    NativeLibrary.load();
    RocksStore store = new RocksStore(folder, database, false);
    try (Options any = new Options()) {
      RocksDB.destroyDB(folder.resolve(SCRATCH).toString(), any);
    } catch (RocksDBException e) {
      store.close();
      throw DataFolder.unusable(folder, "its scratch space cannot be cleared: " + e.getMessage());
    }
    return store;
  }

  /**
   * Opens the scratch space of a data folder that is open: empty, made for lookups, not durable.
   */
  public static RocksStore openScratch(Path folder) throws IOException {
    return new RocksStore(folder, folder.resolve(SCRATCH), true);
  }

  private static Options options(Cache blockCache) {
    return new Options()
        .setCreateIfMissing(true)
        .setWriteBufferSize(WRITE_BUFFER_BYTES)
        .setMaxWriteBufferNumber(WRITE_BUFFERS)
        .setEnableBlobFiles(true)
        .setMinBlobSize(MIN_BLOB_BYTES)
        // Small records repeat their field names. Blobs are dense already, and stay as they are.
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setTableFormatConfig(
            new BlockBasedTableConfig()
                .setBlockCache(blockCache)
                .setBlockSize(16 << 10)
                .setCacheIndexAndFilterBlocks(true))
        .setTargetFileSizeBase(2 * WRITE_BUFFER_BYTES)
        .setMaxBytesForLevelBase(8 * WRITE_BUFFER_BYTES)
        // Overwriting an old write-ahead log spares fdatasync the file system's own journal.
        .setRecycleLogFileNum(WRITE_BUFFERS)
        .setMaxOpenFiles(MAX_OPEN_FILES)
        .setMaxFileOpeningThreads(1)
        .setSkipStatsUpdateOnDbOpen(true)
        .setMaxManifestFileSize(MANIFEST_BYTES)
        .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
        .setMaxLogFileSize(INFO_LOG_BYTES)
        .setKeepLogFileNum(2)
        .setStatsDumpPeriodSec(0)
        .setStatsPersistPeriodSec(0);
  }

  /** RocksDB has no status code for either of these, only its words. */
  private static String whyNotOpened(String message) {
    if (message.contains("While lock file") || message.contains("lock hold by current process")) {
      return "it is locked by another broker";
    }
    return message.contains("Permission denied") ? "it is not writable: " + message : message;
  }

  @Override
  public byte @Nullable [] get(byte[] key) throws IOException {
    byte[][] value = new byte[1][];
    use(() -> value[0] = db.get(key));
    return value[0];
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
    use(
        () -> {
          try (Slice bound = new Slice(to);
              ReadOptions bounded = new ReadOptions().setIterateUpperBound(bound);
              RocksIterator entries = db.newIterator(bounded)) {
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
    use(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (Change change : changes) {
              if (change.value() == null) {
                batch.delete(change.key());
              } else {
                batch.put(change.key(), change.value());
              }
            }
            db.write(unsynced, batch);
          }
        });
  }

  @Override
  public void remove(byte[] from, byte[] to) throws IOException {
    use(
        () -> {
          db.deleteRange(unsynced, from, to);
          // Whole files go at once, with no compaction. The rest follows in time.
          db.deleteFilesInRanges(db.getDefaultColumnFamily(), List.of(from, to), false);
        });
  }

  @Override
  public void sync() throws IOException {
    use(db::syncWal);
  }

  /** Waits for the calls under way, and frees the folder. Later calls throw. */
  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      closed = true;
      db.close();
      closeOptions();
    } finally {
      closing.writeLock().unlock();
    }
  }

  private void closeOptions() {
    unsynced.close();
    options.close();
    blockCache.close();
    bloom.close();
  }

  private void use(Call call) throws IOException {
    closing.readLock().lock();
    try {
      if (closed) {
        throw new IOException("the data folder is closed");
      }
      call.run();
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      closing.readLock().unlock();
    }
  }

  private interface Call {
    void run() throws RocksDBException, IOException;
  }
}

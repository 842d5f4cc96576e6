package dev.sluice.broker.log.rocks;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteOptions;

/**
 * RocksDB's options, for a log of large values that never change, or for scratch space.
 *
 * <p>A log's large values go to blob files, which compaction leaves alone, so a batch reaches the
 * disk twice: in the write-ahead log and in its blob. Memory is three write buffers and one block
 * cache, 32 MB in all; recent batches are cached above the log, and older ones by the system.
 */
final class Tuning implements AutoCloseable {
  // Also bounds what a start after a crash must replay.
  private static final long WRITE_BUFFER_BYTES = 8 << 20;
  private static final int WRITE_BUFFERS = 3;
  private static final long BLOCK_CACHE_BYTES = 8 << 20;
  private static final long MIN_BLOB_BYTES = 2 << 10;
  private static final long INFO_LOG_BYTES = 1 << 20;
  private static final long MANIFEST_BYTES = 8 << 20;
  private static final int MAX_OPEN_FILES = 256;
  private static final int BLOOM_BITS_PER_KEY = 10;
  private static final double BUFFER_BLOOM_SHARE = 0.02;

  private final Cache blockCache = new LRUCache(BLOCK_CACHE_BYTES);
  private final Filter bloom = new BloomFilter(BLOOM_BITS_PER_KEY);
  final Options options = forLog(blockCache);
  final WriteOptions writes = new WriteOptions();
  final WriteOptions syncedWrites = new WriteOptions().setSync(true);

  /** Turns it to lookups of small values that need not survive a crash. */
  Tuning forScratch() {
    writes.setDisableWAL(true);
    options
        .setEnableBlobFiles(false)
        .setRecycleLogFileNum(0)
        .setAvoidFlushDuringShutdown(true)
        // Most lookups are of keys that have left the write buffers, and need not search those.
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(BUFFER_BLOOM_SHARE)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setBlockCache(blockCache).setFilterPolicy(bloom));
    return this;
  }

  private static Options forLog(Cache blockCache) {
    return new Options()
        .setCreateIfMissing(true)
        .setWriteBufferSize(WRITE_BUFFER_BYTES)
        .setMaxWriteBufferNumber(WRITE_BUFFERS)
        .setEnableBlobFiles(true)
        .setMinBlobSize(MIN_BLOB_BYTES)
        // Blobs are rewritten in key order, so in small files the streams part, and each goes
        // alone.
        .setBlobFileSize(WRITE_BUFFER_BYTES)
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
        .setStatsPersistPeriodSec(0)
        // The store opens the database again after a failed write, which mends more than resuming.
        .setMaxBgErrorResumeCount(0);
  }

  @Override
  public void close() {
    writes.close();
    syncedWrites.close();
    options.close();
    blockCache.close();
    bloom.close();
  }
}

package dev.sluice.broker.log.rocks;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies all that passes its checksum from a damaged database into a new one, and sets the old one
 * aside, untouched. What is then missing is the log's to name.
 */
final class Salvage {
  private static final Logger LOGGER = LoggerFactory.getLogger(Salvage.class);

  /** Keys are searched as numbers of this many bytes. */
  private static final int KEY_BYTES = 24;

  private static final BigInteger KEY_LIMIT = BigInteger.ONE.shiftLeft(Byte.SIZE * KEY_BYTES);

  private Salvage() {}

  /** Replaces a database that is closed. */
  static void rebuild(Path database, Tuning tuning, String damage)
      throws RocksDBException, IOException {
    LOGGER.error(
        "The log is damaged, so what can be read of it is being copied: {}. Check the disk",
        damage);
    Path draft = draftOf(database);
    RocksDB.destroyDB(draft.toString(), tuning.options);
    try (Options lenient = new Options(tuning.options).setParanoidChecks(false);
        RocksDB source = openLeniently(database, lenient);
        // The copy has no write-ahead log, which RocksDB refuses while it recycles them.
        Options unrecycled = new Options(tuning.options).setRecycleLogFileNum(0);
        RocksDB target = RocksDB.open(unrecycled, draft.toString());
        FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
      if (source != null) {
        copy(source, target);
      }
      target.flush(waiting);
    }
    Path aside = database.resolveSibling("damaged-1");
    for (int number = 2; Files.exists(aside); number++) {
      aside = database.resolveSibling("damaged-" + number);
    }
    Files.move(database, aside);
    finishInterrupted(database);
    LOGGER.error("The damaged log is set aside in {}; remove it once it is not wanted", aside);
  }

  /** Removes a copy that could not be finished. */
  static void abandon(Path database, Tuning tuning) throws RocksDBException {
    RocksDB.destroyDB(draftOf(database).toString(), tuning.options);
  }

  /** Puts a finished copy in place, if the database has been set aside for it. */
  static void finishInterrupted(Path database) throws IOException {
    if (Files.exists(draftOf(database)) && !Files.exists(database)) {
      Files.move(draftOf(database), database);
      DataFolder.sync(database.toAbsolutePath().resolve(".."));
    }
  }

  private static Path draftOf(Path database) {
    return database.resolveSibling("salvaged");
  }

  /** Opens it as it is, else as it last was whole, else not at all. */
  private static @Nullable RocksDB openLeniently(Path database, Options lenient) {
    for (boolean rollBack : new boolean[] {false, true}) {
      try {
        return RocksDB.openReadOnly(lenient.setBestEffortsRecovery(rollBack), database.toString());
      } catch (RocksDBException e) {
        LOGGER.debug("The damaged log does not open", e);
      }
    }
    return null;
  }

  private static void copy(RocksDB source, RocksDB target) throws RocksDBException {
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true)) {
      for (byte[] from = new byte[0]; from != null; ) {
        try (RocksIterator entries = source.newIterator()) {
          for (entries.seek(from); entries.isValid(); entries.next()) {
            from = entries.key();
            target.put(unlogged, from, entries.value());
          }
          from = isSound(entries) ? null : pastDamage(source, from);
        }
      }
    }
  }

  /**
   * Gallops from a key to one at which a seek succeeds, and bisects back. Null if there is none.
   */
  private static byte @Nullable [] pastDamage(RocksDB source, byte[] lastGood) {
    BigInteger start = new BigInteger(1, Arrays.copyOf(lastGood, KEY_BYTES));
    BigInteger bad = start;
    BigInteger good = start.add(BigInteger.ONE);
    while (good.compareTo(KEY_LIMIT) < 0 && !canSeek(source, good)) {
      bad = good;
      good = good.add(good.subtract(start)).min(KEY_LIMIT);
    }
    while (good.subtract(bad).compareTo(BigInteger.ONE) > 0) {
      BigInteger middle = bad.add(good).shiftRight(1);
      if (canSeek(source, middle)) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    return good.equals(KEY_LIMIT) ? null : keyOf(good);
  }

  private static boolean canSeek(RocksDB source, BigInteger key) {
    try (RocksIterator entries = source.newIterator()) {
      entries.seek(keyOf(key));
      return isSound(entries);
    }
  }

  private static byte[] keyOf(BigInteger number) {
    byte[] bytes = number.add(KEY_LIMIT).toByteArray();
    return Arrays.copyOfRange(bytes, bytes.length - KEY_BYTES, bytes.length);
  }

  private static boolean isSound(RocksIterator entries) {
    try {
      entries.status();
      return true;
    } catch (RocksDBException e) {
      return false;
    }
  }
}

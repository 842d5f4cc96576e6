package dev.sluice.it;

import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.log.rocks.WitnessFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;

/** Holds the log on a broker's own disk to the contract. */
class DiskLogIT extends LogContract {
  @TempDir Path folder;
  private RocksStore store;
  private WitnessFile witness;
  private ExecutorService thread;

  @Override
  Log open() throws IOException {
    store = RocksStore.open(folder);
    witness = new WitnessFile(folder);
    thread = Executors.newSingleThreadExecutor();
    Disk disk = new Disk(store, witness, Long.MAX_VALUE, Duration.ZERO);
    return StoredLog.open(disk, loop, thread, thread, new SplittableRandom());
  }

  @Override
  void drop() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(1, TimeUnit.MINUTES);
    witness.close();
    store.close();
  }
}

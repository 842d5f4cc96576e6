package dev.sluice.broker;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.log.rocks.RocksStore;
import dev.sluice.broker.log.rocks.WitnessFile;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.net.Vigil;
import dev.sluice.broker.operator.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** A broker's open data folder, and the threads that wait for it. */
final class Storage {
  private final RocksStore store;
  private final Disk disk;
  private final Scratch scratch;
  private final Executor writer;
  private final Executor readers;

  Storage(Path data, DiskOptions options, int readerCount, Teardown teardown) throws IOException {
    store = RocksStore.open(data);
    teardown.add(store::close);
    WitnessFile witness = new WitnessFile(data);
    teardown.add(witness::close);
    long budgetBytes = options.budgetBytes().orElse(data.toFile().getTotalSpace() / 2);
    disk = new Disk(store, witness, budgetBytes, options.syncInterval());

    Queue<RocksStore> spilled = new ConcurrentLinkedQueue<>();
    teardown.add(() -> spilled.forEach(RocksStore::close));
    scratch =
        new Scratch(
            () -> {
              RocksStore opened = RocksStore.openScratch(data);
              spilled.add(opened);
              return opened;
            });
    writer = teardown.threads("log-writer", 1, Vigil.queue());
    readers = teardown.threads("log-reader", readerCount);
  }

  Scratch scratch() {
    return scratch;
  }

  Log openLog(Loop loop, RandomGenerator random) throws IOException {
    Log log = store.mending(() -> StoredLog.open(disk, loop, writer, readers, random));
    Records.checkFormat(log);
    return log;
  }
}

package dev.sluice.broker.log.rocks;

import static dev.sluice.broker.log.LogDriver.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.LogDriver;
import dev.sluice.broker.log.Store;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RocksStoreTest {
  @TempDir Path folder;

  /** Stores large batches until it is killed, and prints the number of each once it is stored. */
  static final class Writer {
    static final int ROWS = 16;

    static Batch batch(long sequence) {
      SplittableRandom random = new SplittableRandom(sequence);
      byte[] noise = new byte[8 << 10];
      return Batch.of(
          Stream.generate(
                  () -> {
                    random.nextBytes(noise);
                    return Reading.of("sequence", sequence, "noise", noise.clone());
                  })
              .limit(ROWS)
              .toList());
    }

    public static void main(String[] args) throws IOException {
      LogDriver driver = new LogDriver(RocksStore.open(Path.of(args[0])), 1);
      for (long n = 1; driver.store(7, n, batch(n)).refusal() == null; n++) {
        System.out.println(n);
      }
    }
  }

  @Test
  void aFolderThatItMakesIsItsOwnersAlone() throws IOException {
    Path data = folder.resolve("site/data");

    RocksStore.open(data).close();

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data)))
        .isEqualTo("rwx------");
  }

  @Test
  @Timeout(120)
  void aKilledWriterLeavesAllItAcknowledgedAndNothingInTheTempFolder(@TempDir Path temp)
      throws Exception {
    // Enough to fill several write buffers, so that a write-ahead log has been reused.
    int batches = 300;
    Process writer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                Writer.class.getName(),
                folder.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      BufferedReader out = writer.inputReader(StandardCharsets.UTF_8);
      assertThat(out.lines().limit(batches).count()).isEqualTo(batches);
      assertUnusable(folder, "locked by another broker");
    } finally {
      writer.destroyForcibly().waitFor();
    }

    assertThat(temp).isEmptyDirectory();
    try (RocksStore store = RocksStore.open(folder)) {
      LogDriver driver = new LogDriver(store, 2);
      List<Reading> stored = driver.readings();
      assertThat(stored.size()).isGreaterThanOrEqualTo(batches * Writer.ROWS);
      for (int row = 0; row < stored.size(); row += Writer.ROWS) {
        assertThat(stored.subList(row, row + Writer.ROWS))
            .isEqualTo(Writer.batch(row / Writer.ROWS + 1).readings());
      }
      assertThat(driver.store(7, batches, Writer.batch(batches))).isEqualTo(Log.Outcome.STORED);
      assertThat(driver.origin().head()).isEqualTo(stored.size());
    }
  }

  @Test
  void aFlippedBitOnDiskLosesItsOwnRecordAndSaysSo() throws IOException {
    try (RocksStore store = RocksStore.open(folder)) {
      LogDriver driver = new LogDriver(store, 1);
      for (int n = 1; n <= 3; n++) {
        driver.store(7, n, Writer.batch(n));
      }
    }
    // Opening moves the write-ahead log's records into a blob file.
    RocksStore.open(folder).close();
    try (Stream<Path> files = Files.list(folder.resolve("log"))) {
      Path blob = files.filter(file -> file.toString().endsWith(".blob")).findAny().orElseThrow();
      byte[] bytes = Files.readAllBytes(blob);
      bytes[bytes.length / 2] ^= 1;
      Files.write(blob, bytes);
    }

    try (RocksStore store = RocksStore.open(folder)) {
      LogDriver driver = new LogDriver(store, 2);
      List<Log.Range> ranges = driver.ranges(driver.origin());
      assertThat(ranges).map(Log.Range::to).containsExactly(16L, 32L, 48L);
      assertThat(ranges.get(0).batch().readings()).isEqualTo(Writer.batch(1).readings());
      assertThat(ranges.get(1).lost()).contains("damaged");
      assertThat(ranges.get(2).batch().readings()).isEqualTo(Writer.batch(3).readings());
    }
  }

  @Test
  void aFolderInUseIsRefusedUntilItIsClosed() throws IOException {
    RocksStore store = RocksStore.open(folder.resolve("new/data"));
    LogDriver driver = new LogDriver(store, 1);
    assertUnusable(folder.resolve("new/data"), "locked by another broker");
    store.close();

    assertThat(driver.store(7, 1, counting(0, 1)).refusal()).contains("closed");
    RocksStore.open(folder.resolve("new/data")).close();
  }

  @Test
  void aFileIsRefused() throws IOException {
    assertUnusable(Files.createFile(folder.resolve("file")), "is a file");
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
    Files.writeString(folder.resolve("format"), "sluice data folder, format 2\n");
    assertUnusable(folder, "format version 2");
    assertThat(folder.resolve("log")).doesNotExist();
  }

  @Test
  void aFolderThatIsNotWritableIsRefused() {
    folder.toFile().setWritable(false);
    assumeFalse(Files.isWritable(folder), "the superuser can write anywhere");
    assertUnusable(folder, "not writable");
  }

  @Test
  void removedValuesGiveTheirSpaceBackEvenAmongThoseThatStay() throws IOException {
    byte[] value = new byte[100_000];
    try (RocksStore store = RocksStore.open(folder)) {
      for (int i = 0; i < 1000; i++) {
        byte[] key = ByteBuffer.allocate(5).put((byte) (i % 20 == 0 ? 2 : 1)).putInt(i).array();
        store.write(List.of(new Store.Change(key, value)));
      }
      store.remove(new byte[] {1}, new byte[] {2});
      store.reclaim(new byte[] {1}, new byte[] {2});
      List<byte[]> kept = new ArrayList<>();
      store.scan(new byte[] {0}, new byte[] {3}, (key, each) -> kept.add(each));
      assertThat(kept).hasSize(50);
    }
    try (Stream<Path> files = Files.list(folder.resolve("log"))) {
      assertThat(
              files
                  .filter(file -> file.toString().endsWith(".blob"))
                  .mapToLong(file -> file.toFile().length())
                  .sum())
          .isLessThan(10_000_000);
    }
  }

  private static void assertUnusable(Path folder, String cause) {
    assertThatThrownBy(() -> RocksStore.open(folder))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(folder.toString(), cause);
  }
}

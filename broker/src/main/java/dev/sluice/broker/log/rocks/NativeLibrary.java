package dev.sluice.broker.log.rocks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/**
 * Loads RocksDB's native library. Left to itself, RocksDB unpacks 17 MB into the temp folder and
 * removes them only at a clean exit. A loaded library needs no name, so the copy goes at once.
 */
final class NativeLibrary {
  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    try {
      Path folder = Files.createTempDirectory("sluice-rocksdb");
      try {
        NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
      } finally {
        try (Stream<Path> copies = Files.list(folder)) {
          copies.map(Path::toFile).forEach(File::delete);
        }
        folder.toFile().delete();
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new IOException(
          "cannot load RocksDB through the temp folder %s (set java.io.tmpdir to another): %s"
              .formatted(System.getProperty("java.io.tmpdir"), e),
          e);
    }
    RocksDB.loadLibrary();
    loaded = true;
  }
}

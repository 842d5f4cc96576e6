package dev.sluice.cli.sub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.client.Cursor;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's token in a file, which one process at a time may use.
 *
 * <p>Each save is a new file, synced and then renamed over the old, so a crash leaves one or the
 * other whole. The lock cannot be on a file that is replaced, so it is on FILE.lock, which stays.
 */
final class CursorFile implements Closeable {
  private static final int MAX_BYTES = 64 << 20;

  private final Path name;
  private final Path file;
  private final FileChannel lock;

  private CursorFile(Path name, Path file, FileChannel lock) {
    this.name = name;
    this.file = file;
    this.lock = lock;
  }

  /** Takes the file, which need not exist, for this process. */
  static CursorFile lock(Path name) {
    try {
      Path file = Files.exists(name) ? name.toRealPath() : name.toAbsolutePath();
      if (Files.exists(file) && (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES)) {
        throw CommandFailure.badInput(name + " is not a cursor file");
      }
      FileChannel lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw CommandFailure.failed("the cursor " + name + " is in use by another sluice sub");
      }
      return new CursorFile(name, file, lock);
    } catch (IOException e) {
      throw CommandFailure.badInput(
          "cannot keep a cursor in " + name + ": " + CommandFailure.reason(e));
    }
  }

  /** Returns the saved cursor, or null if there is no file yet. */
  @Nullable Cursor read() {
    try {
      return Files.exists(file) ? Cursor.parse(Files.readString(file, ISO_8859_1).strip()) : null;
    } catch (IOException e) {
      throw CommandFailure.unreadable(name, e);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput(
          "cannot resume from " + name + ": " + e.getMessage() + "; delete it to start afresh");
    }
  }

  /** Returns once the cursor is on disk. */
  void save(Cursor cursor) {
    Path next = Path.of(file + ".tmp");
    try (FileChannel folder = FileChannel.open(file.getParent())) {
      Files.writeString(next, cursor + "\n", CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
      Files.move(next, file, ATOMIC_MOVE);
      folder.force(true);
    } catch (IOException e) {
      throw CommandFailure.failed(
          "cannot save the cursor in " + name + ": " + CommandFailure.reason(e));
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}

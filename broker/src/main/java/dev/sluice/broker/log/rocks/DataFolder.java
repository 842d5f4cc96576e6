package dev.sluice.broker.log.rocks;

import static java.nio.file.StandardOpenOption.READ;

import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.trust.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's data folder: the file {@code format}, which names its version, and the database in
 * {@code log}. The version lies outside the database so that an older build need not touch it.
 */
final class DataFolder {
  private static final Logger LOGGER = LoggerFactory.getLogger(DataFolder.class);
  private static final String FORMAT_PREFIX = "sluice data folder, format ";
  private static final Pattern FORMAT = Pattern.compile(FORMAT_PREFIX + "(\\d{1,9})\\s*");

  private DataFolder() {}

  /** Makes the folder or checks it, and returns where its database lies. */
  static Path prepare(Path folder) throws IOException {
    try {
      // Else any user of the machine could read what the grants keep from clients.
      Folders.makePrivate(folder);
      Path format = folder.resolve("format");
      if (Files.exists(format)) {
        checkFormat(folder, format);
      } else {
        writeFormat(folder, format);
      }
      return folder.resolve("log");
    } catch (FileAlreadyExistsException e) {
      throw unusable(folder, e.getFile() + " is a file, not a folder");
    } catch (AccessDeniedException e) {
      throw unusable(folder, "it is not writable: permission is denied for " + e.getFile());
    } catch (FileSystemException e) {
      throw unusable(folder, e.getReason() == null ? e.toString() : e.getReason());
    }
  }

  static void requireExisting(Path folder) throws IOException {
    if (!Files.exists(folder.resolve("format"))) {
      throw unusable(folder, "no broker has used it");
    }
  }

  static IOException unusable(Path folder, String cause) {
    return new IOException("cannot use the data folder " + folder + ": " + cause);
  }

  private static void checkFormat(Path folder, Path format) throws IOException {
    Matcher matcher = FORMAT.matcher(Files.readString(format, StandardCharsets.ISO_8859_1));
    if (!matcher.matches()) {
      if (!Files.exists(folder.resolve("heads")) || !Files.isDirectory(folder.resolve("log"))) {
        throw unusable(folder, "its file 'format' was not written by Sluice");
      }
      // The rest of the folder is a broker's, and each stored batch names its own version.
      LOGGER.error("{} is damaged, so it is written anew. Check the disk", format);
      writeFormat(folder, format);
      return;
    }
    int version = Integer.parseInt(matcher.group(1));
    if (version > StoredLog.FORMAT_VERSION) {
      throw unusable(
          folder,
          "it has format version %d, and this Sluice reads up to %d; upgrade Sluice"
              .formatted(version, StoredLog.FORMAT_VERSION));
    }
  }

  private static void writeFormat(Path folder, Path format) throws IOException {
    Path draft = folder.resolve("format.new");
    Files.writeString(
        draft,
        FORMAT_PREFIX + StoredLog.FORMAT_VERSION + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.SYNC);
    Files.move(draft, format, StandardCopyOption.ATOMIC_MOVE);
    Files.createDirectories(folder.resolve("log"));
    // RocksDB syncs what lies in its own folder, but not the entries that lead there.
    sync(folder);
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && Files.isReadable(parent)) {
      sync(parent);
    }
  }

  static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, READ)) {
      channel.force(true);
    }
  }
}

package dev.sluice.cli.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.sluice.broker.trust.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * A folder of secrets, locked against other commands while it is open. Its files are their owner's
 * alone from the moment that they exist, and each changes in one step, so a running broker never
 * reads half of one.
 */
final class PrivateFolder implements AutoCloseable {
  private static final FileAttribute<?> FILE_MODE = mode("rw-------");

  private final Path folder;
  private final FileChannel lock;

  /** Opens the folder, which is made if need be. */
  PrivateFolder(Path folder) throws IOException {
    this.folder = folder;
    Folders.makePrivate(folder);
    Path file = folder.resolve(".lock");
    lock = FileChannel.open(file, Set.of(CREATE, WRITE), FILE_MODE);
    giveToOwnerOf(folder, file);
    lock.lock();
  }

  /** Writes or replaces a file. It belongs to the folder's owner, even if root writes it. */
  void write(String name, String text) throws IOException {
    Path draft = draft(folder, text);
    giveToOwnerOf(folder, draft);
    publish(draft, folder.resolve(name));
  }

  /** Writes or replaces a secret that stands in no such folder. */
  static void writeAlone(Path file, String text) throws IOException {
    publish(draft(Files.createDirectories(parentOf(file)), text), file);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static Path draft(Path folder, String text) throws IOException {
    Path draft = Files.createTempFile(folder, ".draft", "", FILE_MODE);
    return Files.write(draft, text.getBytes(UTF_8), WRITE, SYNC);
  }

  private static void publish(Path draft, Path file) throws IOException {
    try (FileChannel folder = FileChannel.open(parentOf(file), READ)) {
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      folder.force(true);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void giveToOwnerOf(Path folder, Path file) throws IOException {
    if (Files.getAttribute(file, "unix:uid").equals(0)) {
      Files.setAttribute(file, "unix:uid", Files.getAttribute(folder, "unix:uid"));
    }
  }

  private static Path parentOf(Path path) {
    return requireNonNull(path.toAbsolutePath().getParent());
  }

  private static FileAttribute<?> mode(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }
}

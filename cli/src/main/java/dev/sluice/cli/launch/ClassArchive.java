package dev.sluice.cli.launch;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.cli.shell.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Makes the class-data archive that {@code bin/sluice} starts the JVM with: one JVM lists the
 * classes that a {@link Rehearsal} loads, and another dumps them.
 *
 * <p>The launcher takes {@code classes.jsa} as current while it has the jar's time and {@code
 * java.stamp} has Java's. The archive appears whole or not at all. An empty one says that this Java
 * cannot make one, so that it is not tried again at every start.
 */
public final class ClassArchive {
  private static final Duration LONGEST_STEP = Duration.ofMinutes(2);

  /** A signed jar's classes cannot be archived, and finding that out takes a dump seconds. */
  private static final Pattern SIGNED = Pattern.compile("org/bouncycastle/|cli/trust/Signer");

  private final Path folder;
  private final Path java;
  private final Path jar;
  private final List<String> flags;

  private ClassArchive(Path folder, Path java, Path jar, List<String> flags) {
    this.folder = folder;
    this.java = java;
    this.jar = jar;
    this.flags = flags;
  }

  /**
   * Takes the archive's folder, the {@code java} program, the jar, and then the JVM's flags. If
   * another process is making the same archive, returns at once.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    List<String> flags = List.of(args).subList(3, args.length);
    try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
      if (lock.tryLock() != null) {
        new ClassArchive(folder, Path.of(args[1]), Path.of(args[2]), flags).make();
      }
    }
  }

  private void make() throws IOException, InterruptedException {
    FileTime jarTime = Files.getLastModifiedTime(jar);
    FileTime javaTime = Files.getLastModifiedTime(java);
    // A maker that was killed leaves its draft, and perhaps a JVM that still writes to it.
    Path drafts = Files.createDirectories(folder.resolve("drafts"));
    try {
      Path archive = dump(Files.createTempDirectory(drafts, null));
      try (FileChannel written = FileChannel.open(archive, CREATE, WRITE)) {
        written.force(true);
      }
      Files.move(
          Files.setLastModifiedTime(archive, jarTime), folder.resolve("classes.jsa"), ATOMIC_MOVE);
      Files.setLastModifiedTime(Files.writeString(folder.resolve("java.stamp"), ""), javaTime);
    } finally {
      Folders.delete(drafts);
    }
  }

  /** Returns the archive's path, where there is no file if it could not be made. */
  private Path dump(Path draft) throws IOException, InterruptedException {
    Path list = draft.resolve("classes.txt");
    Path archive = draft.resolve("classes.jsa");
    // Even a rehearsal that fails has listed classes worth having.
    var unused =
        run(
            "-XX:TieredStopAtLevel=1",
            "-XX:DumpLoadedClassList=" + list,
            "-Djava.io.tmpdir=" + draft,
            "--enable-native-access=ALL-UNNAMED",
            Rehearsal.class.getName());
    if (Files.exists(list)) {
      Files.write(
          list, Files.readAllLines(list).stream().filter(SIGNED.asPredicate().negate()).toList());
    }
    if (run(
        "-Xshare:dump", "-XX:SharedClassListFile=" + list, "-XX:SharedArchiveFile=" + archive)) {
      // The JVM makes it read-only, and it has yet to be synced.
      archive.toFile().setWritable(true);
    } else {
      Files.deleteIfExists(archive);
    }
    return archive;
  }

  private boolean run(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(java.toString(), "-cp", jar.toString()));
    command.addAll(flags);
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    // The user's settings would aim the rehearsal at real brokers and folders.
    builder.environment().keySet().removeIf(name -> name.startsWith("SLUICE_"));
    Process process = builder.start();
    process.waitFor(LONGEST_STEP.toSeconds(), TimeUnit.SECONDS);
    return process.destroyForcibly().waitFor() == 0;
  }
}

package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.INSUFFICIENT_STORAGE;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where bodies wait that are too large for memory: a folder, and one thread that writes there. */
public final class Spool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

  private final Path folder;
  private final Room room;

  /** Drops what comes once the broker is stopping. The next start removes the files. */
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("sluice-http-spool", true),
          new ThreadPoolExecutor.DiscardPolicy());

  private final AtomicLong lastName = new AtomicLong();

  // The thread's own.
  private long spooledBytes;

  /** Takes over a folder, which is made when first needed, and removes what a crash left there. */
  public Spool(Path folder, HttpLimits limits) throws IOException {
    this.folder = folder;
    this.room = new Room(limits.memoryBytes());
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> left = Files.newDirectoryStream(folder)) {
        for (Path file : left) {
          Files.delete(file);
        }
      }
    }
  }

  Room room() {
    return room;
  }

  Executor thread() {
    return thread;
  }

  Path newFile() {
    return folder.resolve(lastName.incrementAndGet() + ".body");
  }

  /** Leaves the log as much free space as bodies take. Called on the spool's thread. */
  void append(Path file, byte[] bytes, int length) {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectory(folder);
      }
      if (spooledBytes + length > folder.toFile().getUsableSpace()) {
        throw new IOException("too little of it is free");
      }
      try (OutputStream out =
          Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
        out.write(bytes, 0, length);
      }
      spooledBytes += length;
    } catch (IOException e) {
      throw new Problem(
          INSUFFICIENT_STORAGE,
          "the broker's disk cannot hold the body (" + e.getMessage() + "); send it in parts");
    }
  }

  /** Called on the spool's thread. */
  void remove(Path file, long appendedBytes) {
    spooledBytes -= appendedBytes;
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("{} stays until the broker's next start: {}. Check the disk", file, e.getMessage());
    }
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}

package dev.sluice.broker.log.rocks;

import dev.sluice.broker.log.Witness;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** The file {@code heads} of a data folder. */
public final class WitnessFile implements Witness.File, Closeable {
  private final Path path;
  private @Nullable FileChannel channel;

  /** Names the file of a folder, which need not have one yet. */
  public WitnessFile(Path folder) {
    this.path = folder.resolve("heads");
  }

  @Override
  public byte[] read() throws IOException {
    return Files.exists(path) ? Files.readAllBytes(path) : new byte[0];
  }

  @Override
  public void replace(byte[] bytes) throws IOException {
    close();
    Path draft = Files.write(path.resolveSibling("heads.new"), bytes);
    Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void write(long offset, byte[] bytes) throws IOException {
    if (channel == null) {
      channel = FileChannel.open(path, StandardOpenOption.WRITE);
    }
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    while (rest.hasRemaining()) {
      channel.write(rest, offset + rest.position());
    }
  }

  @Override
  public void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      channel = null;
    }
  }
}

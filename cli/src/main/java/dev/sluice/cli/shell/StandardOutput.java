package dev.sluice.cli.shell;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** This process's standard output, whose failures can be told from those of other files. */
final class StandardOutput extends OutputStream {
  private final OutputStream out = new FileOutputStream(FileDescriptor.out);

  /** The reader has gone, as {@code head} does once it has enough. */
  static final class ClosedPipe extends IOException {
    ClosedPipe(IOException cause) {
      super(cause);
    }
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw "Broken pipe".equals(e.getMessage())
          ? new ClosedPipe(e)
          : new IOException("cannot write to standard output: " + e.getMessage(), e);
    }
  }

  void sync() throws IOException {
    if (Files.isRegularFile(Path.of("/dev/stdout"))) {
      FileDescriptor.out.sync();
    }
  }
}

package dev.sluice.formats.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The first bytes of an open file, so that both passes see the same lines of a growing log. */
final class FilePrefix extends InputStream {
  private final FileChannel file;
  private final long size;
  private volatile long position;

  FilePrefix(FileChannel file, long size) {
    this.file = file;
    this.size = size;
  }

  /** Returns how much has been read, from 0 to 1. Any thread may ask. */
  double shareRead() {
    return (double) position / size;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    long at = position;
    if (at == size) {
      return -1;
    }
    int count = file.read(ByteBuffer.wrap(into, offset, (int) Math.min(length, size - at)), at);
    if (count < 0) {
      throw new IOException("the file shrank while it was being read");
    }
    position = at + count;
    return count;
  }
}

package dev.sluice.broker.log;

import java.util.Arrays;

/** A witness's file in memory. */
public final class MemoryFile implements Witness.File {
  private byte[] bytes = new byte[0];

  public MemoryFile copy() {
    MemoryFile copy = new MemoryFile();
    copy.replace(bytes);
    return copy;
  }

  @Override
  public byte[] read() {
    return bytes.clone();
  }

  @Override
  public void replace(byte[] next) {
    bytes = next.clone();
  }

  @Override
  public void write(long offset, byte[] part) {
    bytes = Arrays.copyOf(bytes, Math.max(bytes.length, (int) offset + part.length));
    System.arraycopy(part, 0, bytes, (int) offset, part.length);
  }
}

package dev.sluice.proto;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array that an encoder writes bytes or bits to, with its effort and its budget. */
final class Output {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MAX_VARINT_BYTES = 10;

  final Effort effort;
  final Budget budget = new Budget(TooLargeException::new);

  private byte[] bytes;
  private int size;

  // Bits that do not yet fill a word, lowest first.
  private long pending;
  private int pendingBits;

  Output(Effort effort, int capacity) {
    this.effort = effort;
    this.bytes = new byte[capacity];
  }

  /** Returns the array, which a later write may replace. */
  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  /** Starts afresh. */
  void clear() {
    size = 0;
    budget.renew();
  }

  /** Adds bytes for the caller to fill, and returns where they start in {@link #array}. */
  int reserve(int count) {
    ensure(count);
    size += count;
    return size - count;
  }

  void writeByte(int value) {
    ensure(1);
    bytes[size++] = (byte) value;
  }

  void writeBytes(byte[] values) {
    int start = reserve(values.length);
    System.arraycopy(values, 0, bytes, start, values.length);
  }

  void writeVarint(long value) {
    ensure(MAX_VARINT_BYTES);
    size = putVarint(size, value);
  }

  void writeSigned(long value) {
    writeVarint(zigzag(value));
  }

  /** Puts the length of all that was written from {@code start} on in front of it. */
  void prefixLength(int start) {
    int length = size - start;
    int prefix = varintBytes(length);
    reserve(prefix);
    System.arraycopy(bytes, start, bytes, start + prefix, length);
    putVarint(start, length);
  }

  /** Writes a value that fits in {@code width} bits. {@link #endBits} must precede any bytes. */
  void writeBits(long value, int width) {
    pending |= value << pendingBits;
    pendingBits += width;
    if (pendingBits >= Long.SIZE) {
      int start = reserve(Long.BYTES);
      LONGS.set(bytes, start, pending);
      pendingBits -= Long.SIZE;
      pending = pendingBits == 0 ? 0 : value >>> (width - pendingBits);
    }
  }

  /** Writes values as their steps on a grid, in {@code width} bits each, and ends the bits. */
  void writePacked(long[] values, int count, Grid grid, int width) {
    ensure((int) ((long) count * width / Byte.SIZE) + Long.BYTES);
    byte[] array = bytes;
    int at = size;
    long word = 0;
    int used = 0;
    for (int i = 0; i < count; i++) {
      long steps = grid.steps(values[i]);
      word |= steps << used;
      used += width;
      if (used >= Long.SIZE) {
        LONGS.set(array, at, word);
        at += Long.BYTES;
        used -= Long.SIZE;
        word = steps >>> 1 >>> (width - used - 1);
      }
    }
    size = at;
    pending = word;
    pendingBits = used;
    endBits();
  }

  /** Pads the bits written to a whole byte. */
  void endBits() {
    ensure(Long.BYTES);
    LONGS.set(bytes, size, pending);
    size += (pendingBits + 7) >>> 3;
    pending = 0;
    pendingBits = 0;
  }

  /** Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3. */
  static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }

  static int bitLength(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }

  static int varintBytes(long unsigned) {
    return (bitLength(unsigned | 1) + 6) / 7;
  }

  private int putVarint(int start, long value) {
    int at = start;
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at++] = (byte) rest;
    return at;
  }

  private void ensure(int count) {
    if (count > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(size + count, 2 * bytes.length));
    }
  }
}

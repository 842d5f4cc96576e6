package dev.sluice.proto;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/** Untrusted bytes that a decoder reads, with its budget. Each fault is a bad-bytes exception. */
final class Input {
  /** How many bits of {@link #peekBits} are good. */
  static final int PEEKED_BITS = 57;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final Budget budget = new Budget(BadBytesException::new);

  private final byte[] bytes;
  private final int start;
  private final int end;
  private int position;

  Input(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.start = Objects.checkFromIndexSize(offset, length, bytes.length);
    this.end = offset + length;
    this.position = offset;
  }

  byte[] array() {
    return bytes;
  }

  int remaining() {
    return end - position;
  }

  /** Passes over bytes, and returns where they start in {@link #array}. */
  int take(long count) {
    require(count >= 0 && count <= remaining(), "the bytes end too soon");
    position += (int) count;
    return position - (int) count;
  }

  int readByte() {
    return bytes[take(1)] & 0xFF;
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw fault("a number is longer than 64 bits");
  }

  long readSigned() {
    return unzigzag(readVarint());
  }

  /** Reads a number from 0 to {@code max}. */
  int readCount(int max) {
    long count = readVarint();
    if (count < 0 || count > max) {
      throw fault("a count of " + Long.toUnsignedString(count) + " is over " + max);
    }
    return (int) count;
  }

  /** Returns the bits that start this many bits ahead. Those past the end are arbitrary. */
  long peekBits(long bitsAhead) {
    int at = position + (int) (bitsAhead >>> 3);
    long word = at <= bytes.length - Long.BYTES ? (long) LONGS.get(bytes, at) : lastWord(at);
    return word >>> (bitsAhead & 7);
  }

  /** Returns {@code width} bits, up to 64, that start this many bits ahead. */
  long peekBits(long bitsAhead, int width) {
    if (width <= PEEKED_BITS) {
      return peekBits(bitsAhead) & ((1L << width) - 1);
    }
    long high = peekBits(bitsAhead + Integer.SIZE) << Integer.SIZE;
    return (high | (peekBits(bitsAhead) & 0xFFFF_FFFFL)) & (-1L >>> (Long.SIZE - width));
  }

  /** Reads values as their steps above a base, in {@code width} bits each, and the padding. */
  void readPacked(long[] values, int count, long base, long step, int width) {
    long bits = (long) count * width;
    int i = 0;
    if (width > 0 && width <= PEEKED_BITS) {
      // Up to the array's last word, a value is one load.
      long loadableBits = (long) (bytes.length - Long.BYTES - position) * Byte.SIZE;
      int loadable = (int) Math.min(count, loadableBits / width);
      long mask = (1L << width) - 1;
      for (long bit = (long) position * Byte.SIZE; i < loadable; i++, bit += width) {
        long word = (long) LONGS.get(bytes, (int) (bit >>> 3));
        values[i] = base + step * ((word >>> (bit & 7)) & mask);
      }
    }
    for (; i < count; i++) {
      values[i] = base + step * peekBits((long) i * width, width);
    }
    takeBits(bits);
  }

  /** Passes over bits and their padding. */
  void takeBits(long count) {
    take((count + 7) >>> 3);
  }

  void require(boolean holds, String fault) {
    if (!holds) {
      throw fault(fault);
    }
  }

  BadBytesException fault(String fault) {
    return new BadBytesException(
        fault + ", at byte " + (position - start) + " of " + (end - start));
  }

  static long unzigzag(long value) {
    return (value >>> 1) ^ -(value & 1);
  }

  private long lastWord(int at) {
    long word = 0;
    for (int i = bytes.length - 1; i >= at; i--) {
      word = (word << Byte.SIZE) | (bytes[i] & 0xFF);
    }
    return word;
  }
}

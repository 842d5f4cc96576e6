package dev.sluice.predicate.key;

import dev.sluice.predicate.scalar.Cell;
import dev.sluice.readings.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes values in their canonical form: a tag, then varints. Text goes a UTF-16 unit to a varint,
 * which is a byte for ASCII and, unlike UTF-8, keeps lone surrogates apart.
 */
final class KeyWriter {
  static final byte NULL = 0;
  static final byte BOOLEAN = 1;
  static final byte WHOLE = 2;
  static final byte FRACTION = 3;
  static final byte TIME = 4;
  static final byte TEXT = 5;
  static final byte BYTES = 6;
  static final byte LIST = 7;
  static final byte MAP = 8;

  private static final int MAX_HEAD_BYTES = 11;
  private static final int MAX_CHAR_BYTES = 3;

  private final Cell cell = new Cell();
  private byte[] bytes = new byte[64];
  private int size;

  byte[] bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  void cell(Column column, int row) {
    cell.load(column, row);
    writeCell();
  }

  private void value(@Nullable Object value) {
    cell.setValue(value);
    writeCell();
  }

  private void writeCell() {
    switch (cell.kind()) {
      case ABSENT, NULL -> head(NULL, 0);
      case BOOLEAN -> head(BOOLEAN, cell.word());
      case TIME -> head(TIME, cell.word());
      case TEXT -> text(cell.text());
      case BYTES, NESTED -> object(cell.value());
      case INTEGER, DOUBLE -> {
        if (cell.isWhole()) {
          head(WHOLE, cell.whole() << 1 ^ cell.whole() >> 63);
        } else {
          head(FRACTION, cell.word());
        }
      }
    }
  }

  private void text(String text) {
    head(TEXT, text.length());
    reserve(text.length() * MAX_CHAR_BYTES);
    for (int i = 0; i < text.length(); i++) {
      varint(text.charAt(i));
    }
  }

  private void object(@Nullable Object value) {
    if (value instanceof byte[] raw) {
      head(BYTES, raw.length);
      reserve(raw.length);
      System.arraycopy(raw, 0, bytes, size, raw.length);
      size += raw.length;
    } else if (value instanceof List<?> list) {
      head(LIST, list.size());
      list.forEach(this::value);
    } else if (value instanceof Map<?, ?> map) {
      head(MAP, map.size());
      for (Map.Entry<?, ?> member : new TreeMap<>(map).entrySet()) {
        value(member.getKey());
        value(member.getValue());
      }
    }
  }

  private void head(byte tag, long number) {
    reserve(MAX_HEAD_BYTES);
    bytes[size++] = tag;
    varint(number);
  }

  private void varint(long number) {
    long rest = number;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  private void reserve(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(size, more)));
    }
  }
}

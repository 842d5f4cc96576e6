package dev.sluice.predicate.key;

import dev.sluice.readings.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what {@link KeyWriter} wrote. Other bytes throw IllegalArgumentException. */
final class KeyReader {
  private final ByteBuffer in;

  private KeyReader(ByteBuffer in) {
    this.in = in;
  }

  static List<@Nullable Object> values(byte[] bytes, int offset, int length) {
    KeyReader reader = new KeyReader(ByteBuffer.wrap(bytes, offset, length));
    List<@Nullable Object> values = new ArrayList<>();
    while (reader.in.hasRemaining()) {
      values.add(reader.value(0));
    }
    return values;
  }

  private @Nullable Object value(int depth) {
    require(depth <= Values.MAX_DEPTH + 1);
    byte tag = next();
    long number = varint();
    return switch (tag) {
      case KeyWriter.NULL -> null;
      case KeyWriter.BOOLEAN -> number != 0;
      case KeyWriter.WHOLE -> number >>> 1 ^ -(number & 1);
      case KeyWriter.FRACTION -> Double.longBitsToDouble(number);
      case KeyWriter.TIME -> Values.instant(number);
      case KeyWriter.TEXT -> text(count(number));
      case KeyWriter.BYTES -> raw(count(number));
      case KeyWriter.LIST -> list(count(number), depth + 1);
      case KeyWriter.MAP -> map(count(number), depth + 1);
      default -> throw new IllegalArgumentException("a key has the unknown tag " + tag);
    };
  }

  private String text(int length) {
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) {
      chars[i] = (char) varint();
    }
    return new String(chars);
  }

  private byte[] raw(int length) {
    byte[] raw = new byte[length];
    in.get(raw);
    return raw;
  }

  private List<@Nullable Object> list(int size, int depth) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      list.add(value(depth));
    }
    return list;
  }

  private Map<String, @Nullable Object> map(int size, int depth) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < size; i++) {
      map.put(String.valueOf(value(depth)), value(depth));
    }
    return map;
  }

  private int count(long number) {
    require(number >= 0 && number <= in.remaining());
    return (int) number;
  }

  private long varint() {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = next();
      number |= (part & 0x7FL) << shift;
      if (part >= 0) {
        return number;
      }
    }
  }

  private byte next() {
    require(in.hasRemaining());
    return in.get();
  }

  private static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException("a key is cut short or damaged");
    }
  }
}

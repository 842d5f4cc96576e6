package dev.sluice.readings;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The Java forms of a field's value: null, {@link Boolean}, {@link Long}, a finite {@link Double},
 * {@link Instant}, {@link String}, {@code byte[]}, and a {@link List} or string-keyed {@link Map}
 * of these.
 */
public final class Values {
  /** How deep lists and maps may nest inside one field. */
  public static final int MAX_DEPTH = 64;

  private static final long NANOS_PER_SECOND = 1_000_000_000L;
  private static final int OBJECT_OVERHEAD_BYTES = 16;

  private Values() {}

  /**
   * Returns a value in its standard form, sharing nothing mutable with the argument.
   *
   * <p>Smaller integers become longs. A float becomes the double with the same decimal digits. NaN
   * and the infinities, which JSON cannot carry, become null. Enums, characters, UUIDs, durations
   * and local dates and times become text, arrays and collections lists, and records maps. An
   * {@link Optional} becomes what it holds, or null.
   *
   * @throws IllegalArgumentException if the value has no such form, or nests too deeply
   */
  public static @Nullable Object of(@Nullable Object value) {
    if (value instanceof String || value instanceof Long) {
      return value;
    }
    if (value instanceof Double number) {
      return Double.isFinite(number) ? value : null;
    }
    return value instanceof Integer number ? (Object) number.longValue() : convert(value, 0);
  }

  private static @Nullable Object convert(@Nullable Object value, int depth) {
    if (value == null || value instanceof String || value instanceof Boolean) {
      return value;
    } else if (value instanceof Number number) {
      return number(number);
    } else if (value instanceof Instant time) {
      return instant(epochNanos(time));
    } else if (value instanceof OffsetDateTime time) {
      return convert(time.toInstant(), depth);
    } else if (value instanceof ZonedDateTime time) {
      return convert(time.toInstant(), depth);
    } else if (value instanceof Optional<?> optional) {
      return convert(optional.orElse(null), depth);
    } else if (value instanceof byte[] bytes) {
      return bytes.clone();
    } else if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof CharSequence
        || value instanceof Character
        || Coercion.travelsAsText(value.getClass())) {
      return value.toString();
    } else if (depth == MAX_DEPTH) {
      throw new IllegalArgumentException("a value nests deeper than " + MAX_DEPTH + " levels");
    }
    return nested(value, depth + 1);
  }

  private static @Nullable Object number(Number number) {
    if (number instanceof Double || number instanceof Float) {
      return of(number instanceof Float ? Double.valueOf(number.toString()) : number);
    } else if (number instanceof BigDecimal decimal) {
      return decimal.scale() == 0 ? number(decimal.unscaledValue()) : of(decimal.doubleValue());
    } else if (number instanceof BigInteger big && big.bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException(big + " does not fit in 64 bits; publish it as text");
    }
    return number.doubleValue() == (double) number.longValue()
        ? (Object) number.longValue()
        : of(number.doubleValue());
  }

  private static Object nested(Object value, int depth) {
    if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> copy = new LinkedHashMap<>();
      map.forEach((key, item) -> copy.put(String.valueOf(key), convert(item, depth)));
      if (copy.size() < map.size()) {
        throw new IllegalArgumentException("two keys of a map are the same as text");
      }
      return Collections.unmodifiableMap(copy);
    } else if (value instanceof Collection<?> items) {
      List<@Nullable Object> copy = new ArrayList<>(items.size());
      items.forEach(item -> copy.add(convert(item, depth)));
      return Collections.unmodifiableList(copy);
    } else if (value instanceof Reading reading) {
      return nested(reading.asMap(), depth);
    } else if (value instanceof Record record) {
      return nested(RecordShape.of(record.getClass()).toMap(record), depth);
    } else if (value.getClass().isArray()) {
      Object[] items = new Object[java.lang.reflect.Array.getLength(value)];
      Arrays.setAll(items, i -> java.lang.reflect.Array.get(value, i));
      return nested(Arrays.asList(items), depth);
    }
    throw new IllegalArgumentException("a reading cannot hold a " + value.getClass().getName());
  }

  /**
   * Returns a time as nanoseconds since the epoch.
   *
   * @throws IllegalArgumentException if it lies outside the years 1678 to 2261
   */
  public static long epochNanos(Instant time) {
    // Counts from the whole second nearer the epoch, which fits whenever the time itself does.
    int carry = time.getEpochSecond() < 0 ? 1 : 0;
    try {
      return Math.addExact(
          Math.multiplyExact(time.getEpochSecond() + carry, NANOS_PER_SECOND),
          time.getNano() - carry * NANOS_PER_SECOND);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(time + " lies outside the years 1678 to 2261", e);
    }
  }

  /** Returns the time that lies this many nanoseconds after the epoch. */
  public static Instant instant(long epochNanos) {
    return Instant.ofEpochSecond(0, epochNanos);
  }

  /** Returns whether two values in standard form are the same, comparing bytes by content. */
  static boolean same(@Nullable Object a, @Nullable Object b) {
    if (a instanceof List<?> x && b instanceof List<?> y) {
      return x.size() == y.size()
          && IntStream.range(0, x.size()).allMatch(i -> same(x.get(i), y.get(i)));
    } else if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
      return x.keySet().equals(y.keySet())
          && x.keySet().stream().allMatch(key -> same(x.get(key), y.get(key)));
    }
    return Objects.deepEquals(a, b);
  }

  /** Estimates the bytes that a value in standard form takes, for bounding queues and batches. */
  public static long weight(@Nullable Object value) {
    long bytes = OBJECT_OVERHEAD_BYTES;
    if (value instanceof String text) {
      bytes += text.length();
    } else if (value instanceof byte[] array) {
      bytes += array.length;
    } else if (value instanceof List<?> list) {
      for (Object item : list) {
        bytes += weight(item);
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += weight(entry.getKey()) + weight(entry.getValue());
      }
    }
    return bytes;
  }

  /** Returns a text for a message: whole if it is short, else cut between two characters. */
  public static String abridge(String text, int maxChars, String ellipsis) {
    if (text.length() <= maxChars) {
      return text;
    }
    boolean splitsPair = Character.isLowSurrogate(text.charAt(maxChars));
    return text.substring(0, splitsPair ? maxChars - 1 : maxChars) + ellipsis;
  }
}

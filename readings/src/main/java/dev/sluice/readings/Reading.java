package dev.sluice.readings;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One record of named values. Immutable, and safe to share between threads.
 *
 * <pre>{@code
 * Reading reading = Reading.of("station", "EWR", "temp", 31.5);
 * double temp = reading.getDouble("temp");
 * }</pre>
 *
 * <p>Names are matched exactly. A typed getter throws {@link NoSuchElementException} if the field
 * is absent or null, and {@link ClassCastException} if it holds another kind; ask {@link #has} or
 * use {@link #get} where a device may leave a field out.
 */
public abstract sealed class Reading permits ArrayReading, BatchReading {
  /** The most fields that a published reading may have, those nested inside them aside. */
  public static final int MAX_FIELDS = 20_000;

  Reading() {}

  /**
   * Makes a reading from names and values in turn. {@link Values#of} says which values it takes.
   *
   * @throws IllegalArgumentException if a name is repeated, is not text or lacks its value, or a
   *     value cannot be held
   */
  public static Reading of(@Nullable Object... namesAndValues) {
    return ArrayReading.copyOf(namesAndValues);
  }

  /** Makes a reading from a map's entries, in the map's order. */
  public static Reading from(Map<String, ?> fields) {
    @Nullable Object[] namesAndValues = new Object[2 * fields.size()];
    int next = 0;
    for (Map.Entry<String, ?> field : fields.entrySet()) {
      namesAndValues[next++] = field.getKey();
      namesAndValues[next++] = field.getValue();
    }
    return of(namesAndValues);
  }

  /** Makes a reading with a field for each of a record's components that is not null. */
  public static Reading from(Record record) {
    return of(RecordShape.of(record.getClass()).namesAndValues(record));
  }

  /** Returns the same fields, to be published with this {@code @time} in place of the arrival. */
  public abstract Reading at(Instant time);

  /**
   * Returns the time given with {@link #at}. A subscriber that wants a reading's time selects
   * {@code @time}, and reads it with {@link #getInstant}.
   */
  public abstract Optional<Instant> time();

  /** Returns the names of the fields, those published as null included. */
  public abstract List<String> fields();

  /** Returns a field in the standard form of {@link Values}; null if it is absent or null. */
  public abstract @Nullable Object get(String field);

  /** Returns the {@link Batch#weight} of a batch of this reading alone, without making one. */
  public abstract long weight();

  abstract void writeTo(BatchBuilder builder);

  /** Visits its fields in order, without looking any up by name. */
  abstract void forEach(BiConsumer<String, @Nullable Object> visitor);

  /** Returns whether a field has a value, that is, is neither absent nor null. */
  public boolean has(String field) {
    return get(field) != null;
  }

  /** Returns a number, integer or not, as a double. */
  public double getDouble(String field) {
    return require(field, Number.class, "a number").doubleValue();
  }

  /** Returns a whole number. 7.0 counts as one. */
  public long getLong(String field) {
    Number number = require(field, Number.class, "a whole number");
    if (number instanceof Double d && (d != Math.rint(d) || d < -0x1p63 || d >= 0x1p63)) {
      throw wrongKind(field, number, "a whole number");
    }
    return number.longValue();
  }

  /** Returns text. */
  public String getString(String field) {
    return require(field, String.class, "text");
  }

  /** Returns true or false. */
  public boolean getBoolean(String field) {
    return require(field, Boolean.class, "true or false");
  }

  /**
   * Returns a time, such as a selected {@code @time}. ISO 8601 text with an offset counts as one,
   * since that is how files give times.
   */
  public Instant getInstant(String field) {
    if (get(field) instanceof String text) {
      try {
        return Instant.parse(text);
      } catch (DateTimeParseException notATime) {
        throw wrongKind(field, text, "a time");
      }
    }
    return require(field, Instant.class, "a time");
  }

  /** Returns the fields as an unmodifiable map, in their order. */
  public Map<String, @Nullable Object> asMap() {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    forEach(map::put);
    return Collections.unmodifiableMap(map);
  }

  /**
   * Returns the reading as a record. Each component takes the field spelled like it, else the only
   * one that differs just in case. Other fields are ignored, and a missing one gives null.
   *
   * @throws IllegalArgumentException if a field does not fit its component, or a primitive
   *     component has no field
   */
  public <R extends Record> R as(Class<R> type) {
    return type.cast(RecordShape.of(type).make(this::get, this::fields));
  }

  /** Readings are equal if they have the same fields, in any order. 7 and 7.0 differ here. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Reading reading && Values.same(asMap(), reading.asMap());
  }

  @Override
  public final int hashCode() {
    int hash = 0;
    for (Map.Entry<String, @Nullable Object> field : asMap().entrySet()) {
      Object value = field.getValue();
      boolean scalar = value instanceof Comparable<?>;
      hash += field.getKey().hashCode() ^ (value != null && scalar ? value.hashCode() : 0);
    }
    return hash;
  }

  @Override
  public final String toString() {
    return asMap().toString();
  }

  private <T> T require(String field, Class<T> type, String wanted) {
    Object value = get(field);
    if (value == null) {
      throw new NoSuchElementException("no value for '" + field + "' in " + this);
    } else if (!type.isInstance(value)) {
      throw wrongKind(field, value, wanted);
    }
    return type.cast(value);
  }

  private static ClassCastException wrongKind(String field, Object value, String wanted) {
    return new ClassCastException("'" + field + "' is " + value + ", not " + wanted);
  }
}

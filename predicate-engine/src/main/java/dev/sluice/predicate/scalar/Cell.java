package dev.sluice.predicate.scalar;

import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A register for one value, in a column's own form, so that computing a value boxes nothing. Null
 * and absent are both {@link Kind#ABSENT} here. Mutable, and owned by one thread.
 */
public final class Cell {
  // A code, and not the Kind, because storing a reference costs a write barrier.
  private byte code = Kind.ABSENT.code();
  private long word;

  // Stale unless the kind has an object.
  private Object object = "";

  /** Makes a cell that holds null. */
  public Cell() {}

  /** Makes a cell that holds a value in the standard form of {@link Values}. */
  public static Cell of(@Nullable Object value) {
    Cell cell = new Cell();
    cell.setValue(value);
    return cell;
  }

  /** Returns what the cell holds. */
  public Kind kind() {
    return Kind.of(code);
  }

  /** Returns the word of a boolean, a number or a time; see {@link Kind}. */
  public long word() {
    return word;
  }

  /** Returns whether the cell holds no value. */
  public boolean isNull() {
    return kind() == Kind.ABSENT;
  }

  /** Returns whether the cell holds an integer or a double. */
  public boolean isNumber() {
    return kind() == Kind.INTEGER || kind() == Kind.DOUBLE;
  }

  /** Returns whether the cell holds a number that {@link #whole} gives exactly. */
  public boolean isWhole() {
    return kind() == Kind.INTEGER
        || (kind() == Kind.DOUBLE && Order.compare((long) number(), number()) == 0);
  }

  /** Returns the double nearest to the number that the cell holds. */
  public double number() {
    return kind() == Kind.INTEGER ? (double) word : Double.longBitsToDouble(word);
  }

  /** Returns the number that the cell holds, cut toward zero. */
  public long whole() {
    return kind() == Kind.INTEGER ? word : (long) number();
  }

  /** Returns the text that the cell holds. */
  public String text() {
    return (String) object;
  }

  /** Returns the boolean that the cell holds; anything else is unknown. */
  public Truth truth() {
    return kind() == Kind.BOOLEAN ? Truth.of(word != 0) : Truth.UNKNOWN;
  }

  /** Returns the value in the standard form of {@link Values}. */
  public @Nullable Object value() {
    return switch (kind()) {
      case TEXT, BYTES, NESTED -> object;
      case INTEGER -> word;
      case DOUBLE -> number();
      case BOOLEAN -> truth() == Truth.TRUE;
      case TIME -> Values.instant(word);
      case ABSENT, NULL -> null;
    };
  }

  /** Takes null. */
  public void setNull() {
    setWord(Kind.ABSENT, 0);
  }

  /** Takes a value of a kind that needs no object. */
  public void setWord(Kind kind, long word) {
    code = kind.code();
    this.word = word;
  }

  /** Takes an integer. */
  public void setLong(long value) {
    setWord(Kind.INTEGER, value);
  }

  /** Takes a double, or null if that is not finite. */
  public void setDouble(double value) {
    if (Double.isFinite(value)) {
      setWord(Kind.DOUBLE, Double.doubleToRawLongBits(value));
    } else {
      setNull();
    }
  }

  /** Takes a boolean. */
  public void setBoolean(boolean value) {
    setWord(Kind.BOOLEAN, value ? 1 : 0);
  }

  /** Takes a boolean, or null for unknown. */
  public void setTruth(Truth truth) {
    if (truth == Truth.UNKNOWN) {
      setNull();
    } else {
      setBoolean(truth == Truth.TRUE);
    }
  }

  /** Takes text. */
  public void setText(String text) {
    code = Kind.TEXT.code();
    object = text;
  }

  /** Takes another cell's value. */
  public void set(Cell other) {
    setWord(other.kind(), other.word);
    object = other.object;
  }

  /** Takes a value in the standard form of {@link Values}. */
  public void setValue(@Nullable Object value) {
    if (value instanceof Long number) {
      setLong(number);
    } else if (value instanceof Double number) {
      setDouble(number);
    } else if (value instanceof String text) {
      setText(text);
    } else if (value == null) {
      setNull();
    } else if (value instanceof Boolean truth) {
      setBoolean(truth);
    } else if (value instanceof Instant time) {
      setWord(Kind.TIME, Values.epochNanos(time));
    } else {
      setWord(value instanceof byte[] ? Kind.BYTES : Kind.NESTED, 0);
      object = value;
    }
  }

  /** Takes a column's cell. */
  public void load(Column column, int row) {
    Kind found = column.kind(row);
    setWord(found == Kind.NULL ? Kind.ABSENT : found, column.words()[row]);
    if (found.isObject()) {
      object = column.objects()[(int) word];
    }
  }

  /** Puts the value in a column that is being built. */
  public void store(ColumnBuilder column, int row) {
    if (kind().isObject()) {
      column.set(row, object);
    } else {
      column.setWord(row, kind(), word);
    }
  }
}

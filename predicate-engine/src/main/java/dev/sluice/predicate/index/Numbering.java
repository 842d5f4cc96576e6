package dev.sluice.predicate.index;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives equal values one small number, for as long as any user holds it. */
final class Numbering<T> {
  private static final class Entry<T> {
    final T value;
    int number;
    int users;

    Entry(T value) {
      this.value = value;
    }
  }

  // Users choose the values, and HashMap stays quick when the hashes of strings collide.
  private final Map<T, Entry<T>> byValue = new HashMap<>();
  private final Slots<Entry<T>> byNumber = new Slots<>();

  /** Returns the value's number, which stands until each such call has had its release. */
  int acquire(T value) {
    Entry<T> entry = byValue.computeIfAbsent(value, Entry::new);
    if (entry.users++ == 0) {
      entry.number = byNumber.add(entry);
    }
    return entry.number;
  }

  void release(int number) {
    if (--byNumber.get(number).users == 0) {
      byValue.remove(byNumber.remove(number).value);
    }
  }

  /** Returns the value's number, or -1 if it has none. */
  int numberOf(T value) {
    Entry<T> entry = byValue.get(value);
    return entry == null ? -1 : entry.number;
  }

  /** Returns the value with a number below {@link #limit}, or null if none has it. */
  @Nullable T find(int number) {
    Entry<T> entry = byNumber.find(number);
    return entry == null ? null : entry.value;
  }

  /** Returns a bound on the numbers in use. */
  int limit() {
    return byNumber.limit();
  }
}

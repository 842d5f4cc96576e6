package dev.sluice.predicate.index;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds objects under small numbers, and gives out a freed number before a new one. */
final class Slots<T> {
  private final IntArrayList free = new IntArrayList();
  private @Nullable Object[] items = {};
  private int limit;

  int add(T item) {
    int number = free.isEmpty() ? limit++ : free.popInt();
    items = ObjectArrays.grow(items, limit);
    items[number] = item;
    return number;
  }

  /** Frees a number and returns what it held; throws IllegalArgumentException if it is free. */
  T remove(int number) {
    T item = require(number);
    items[number] = null;
    free.push(number);
    if (size() == 0) {
      items = new Object[0];
      limit = 0;
      free.clear();
      free.trim();
    }
    return item;
  }

  /** Returns what a caller's number holds; throws IllegalArgumentException if it is free. */
  T require(int number) {
    T item = number >= 0 && number < limit ? find(number) : null;
    if (item == null) {
      throw new IllegalArgumentException("nothing has the id " + number);
    }
    return item;
  }

  /** Returns what a number in use holds. */
  T get(int number) {
    return Objects.requireNonNull(find(number));
  }

  /** Returns what a number below {@link #limit} holds, or null if it is free. */
  @SuppressWarnings("unchecked") // Only add stores anything.
  @Nullable T find(int number) {
    return (T) items[number];
  }

  int size() {
    return limit - free.size();
  }

  /** Returns a bound on the numbers in use. */
  int limit() {
    return limit;
  }
}

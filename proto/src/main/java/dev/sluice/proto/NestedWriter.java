package dev.sluice.proto;

import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes lists and maps apart into columns: one for the items of all the lists, and one for each key
 * of the maps. A number deep in a device's message is then encoded as well as a top-level field.
 * Each map names its shape, which is its keys in order. Time is linear in the number of values.
 */
final class NestedWriter {
  /** The shape of every list. Those of maps count from 1. */
  static final int LIST = 0;

  private final Output out;
  private final Child items = new Child(0);
  private final Map<String, Child> childByKey = new LinkedHashMap<>();
  private final Map<long[], Integer> shapeByKeys = new TreeMap<>(Arrays::compare);
  private final List<long[]> shapes = new ArrayList<>();

  private NestedWriter(Output out) {
    this.out = out;
  }

  /** Writes lists and maps that are the {@code depth}th level of nesting. */
  static void write(Output out, Object[] values, int depth) {
    if (depth > Values.MAX_DEPTH) {
      throw new TooLargeException("a value nests deeper than " + Values.MAX_DEPTH + " levels");
    }
    new NestedWriter(out).write(values, depth);
  }

  private void write(Object[] values, int depth) {
    out.budget.payForObjects(2L * values.length);
    long[] choices = new long[values.length];
    long[] lengths = new long[values.length];
    int lists = 0;
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof List<?> list) {
        lengths[lists++] = list.size();
        list.forEach(item -> add(items, "", item));
      } else {
        choices[i] = addMap((Map<?, ?>) values[i]);
      }
    }
    writeShapes();
    Integers.write(out, choices, values.length);
    Integers.write(out, lengths, lists);
    Columns.write(out, items.cells.build(items.size), depth);
    for (Child child : childByKey.values()) {
      Columns.write(out, child.cells.build(child.size), depth);
    }
  }

  /** Returns the map's shape. */
  private int addMap(Map<?, ?> map) {
    long[] keys = new long[map.size()];
    int next = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String key = (String) entry.getKey();
      Child child = childByKey.computeIfAbsent(key, unseen -> new Child(childByKey.size()));
      add(child, key, entry.getValue());
      keys[next++] = child.index;
    }
    return shapeByKeys.computeIfAbsent(
        keys,
        unseen -> {
          shapes.add(keys);
          return shapes.size();
        });
  }

  private void add(Child child, String key, @Nullable Object value) {
    out.budget.payForMember(key, value);
    child.cells.set(child.size++, value);
  }

  private void writeShapes() {
    out.writeVarint(childByKey.size());
    Texts.write(out, childByKey.keySet().toArray(new String[0]));
    out.writeVarint(shapes.size());
    for (long[] keys : shapes) {
      out.budget.payForColumn(keys.length);
      out.writeVarint(keys.length);
      Integers.write(out, keys, keys.length);
    }
  }

  private static final class Child {
    final int index;
    final ColumnBuilder cells = new ColumnBuilder(1);
    int size;

    Child(int index) {
      this.index = index;
    }
  }
}

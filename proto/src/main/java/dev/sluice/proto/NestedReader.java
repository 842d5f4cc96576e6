package dev.sluice.proto;

import dev.sluice.readings.Column;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts together the lists and maps that {@link NestedWriter} took apart. */
final class NestedReader {
  private final Input in;
  private final String[] keys;
  private final List<long[]> shapes = new ArrayList<>();

  // A column for each key, and last one for the items of lists.
  private final Column[] children;
  private final int[] taken;

  private NestedReader(Input in, int count) {
    this.in = in;
    keys = Texts.read(in, in.readCount(Budget.LIMIT_BYTES));
    for (int left = in.readCount(count); left > 0; left--) {
      int size = in.readCount(keys.length);
      in.budget.payForColumn(size);
      shapes.add(Integers.readBelow(in, size, keys.length));
    }
    children = new Column[keys.length + 1];
    taken = new int[children.length];
  }

  /** Reads lists and maps that are the {@code depth}th level of nesting. */
  static Object[] read(Input in, int count, int depth) {
    in.require(depth <= Values.MAX_DEPTH, "a value nests too deeply");
    in.budget.payForObjects(2L * count);
    return new NestedReader(in, count).read(count, depth);
  }

  private Object[] read(int count, int depth) {
    long[] choices = Integers.readBelow(in, count, shapes.size() + 1);
    int[] uses = new int[shapes.size() + 1];
    for (long choice : choices) {
      uses[(int) choice]++;
    }
    long[] lengths = Integers.readBelow(in, uses[NestedWriter.LIST], Budget.LIMIT_BYTES);
    long[] sizes = new long[keys.length];
    for (int shape = 1; shape < uses.length; shape++) {
      for (long key : shapes.get(shape - 1)) {
        sizes[(int) key] += uses[shape];
      }
    }
    children[keys.length] = readChild(Arrays.stream(lengths).sum(), depth);
    for (int key = 0; key < keys.length; key++) {
      children[key] = readChild(sizes[key], depth);
    }
    Object[] values = new Object[count];
    for (int i = 0, lists = 0; i < count; i++) {
      values[i] =
          choices[i] == NestedWriter.LIST
              ? list((int) lengths[lists++])
              : map(shapes.get((int) choices[i] - 1));
    }
    return values;
  }

  private Column readChild(long size, int depth) {
    return Columns.read(in, (int) Math.min(size, Integer.MAX_VALUE), depth);
  }

  private Object list(int length) {
    List<@Nullable Object> list = new ArrayList<>(length);
    for (int i = 0; i < length; i++) {
      list.add(take(keys.length, ""));
    }
    return Collections.unmodifiableList(list);
  }

  private Object map(long[] shape) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>(shape.length * 4 / 3 + 1);
    for (long key : shape) {
      map.put(keys[(int) key], take((int) key, keys[(int) key]));
    }
    in.require(map.size() == shape.length, "a map has a key twice");
    return Collections.unmodifiableMap(map);
  }

  private @Nullable Object take(int child, String key) {
    Object value = children[child].get(taken[child]++);
    in.budget.payForMember(key, value);
    return value;
  }
}

package dev.sluice.proto;

import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Columns: the set of {@link Group}s that the cells fall into, each row's group if there are
 * several, and then each group's cells with no holes. A column of one kind is encoded from its own
 * array and decoded into it.
 */
final class Columns {
  private static final Object[] NO_OBJECTS = {};
  private static final int NUMBER_KINDS = Kind.INTEGER.bit() | Kind.DOUBLE.bit();
  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte DOUBLE = Kind.DOUBLE.code();

  /** Integers of this size or less are doubles too. */
  private static final long MAX_EXACT = 1L << 53;

  private Columns() {}

  /** Writes a column that lies inside {@code depth} lists and maps. */
  static void write(Output out, Column column, int depth) {
    int size = column.size();
    out.budget.payForColumn(size);
    if (size == 0) {
      return;
    }
    if (Integer.bitCount(column.kindMask()) == 1) {
      Group group = Group.ofKind(column.kinds()[0]);
      out.writeVarint(group.bit());
      writeGroup(out, group, column.words(), size, column.objects(), depth);
    } else {
      writeMixed(out, column, depth);
    }
  }

  static Column read(Input in, int size, int depth) {
    in.budget.payForColumn(size);
    if (size == 0) {
      return Column.absent(0);
    }
    int groups = in.readCount((1 << Group.ALL.size()) - 1);
    in.require(groups != 0, "a column has no kind");
    return Integer.bitCount(groups) == 1
        ? readGroup(in, Group.firstOf(groups), size, depth)
        : readMixed(in, groups, size, depth);
  }

  private static void writeMixed(Output out, Column column, int depth) {
    int size = column.size();
    byte[] kinds = column.kinds();
    long[] words = Arrays.copyOf(column.words(), size);
    boolean mergeNumbers = (column.kindMask() & NUMBER_KINDS) == NUMBER_KINDS;
    long[] choices = new long[size];
    int groups = 0;
    for (int row = 0; row < size; row++) {
      Group group;
      if (mergeNumbers && kinds[row] == DOUBLE && !isWhole(words[row])) {
        group = Group.NUMBER;
      } else if (mergeNumbers && kinds[row] == INTEGER && isExact(words[row])) {
        group = Group.NUMBER;
        words[row] = Double.doubleToRawLongBits((double) words[row]);
      } else {
        group = Group.ofKind(kinds[row]);
      }
      choices[row] = group.code;
      groups |= group.bit();
    }
    out.writeVarint(groups);
    if (Integer.bitCount(groups) == 1) {
      writeGroup(out, Group.firstOf(groups), words, size, NO_OBJECTS, depth);
      return;
    }
    for (int row = 0; row < size; row++) {
      choices[row] = Integer.bitCount(groups & ((1 << choices[row]) - 1));
    }
    Integers.write(out, choices, size);
    long[] cells = new long[size];
    for (int rest = groups, choice = 0; rest != 0; rest &= rest - 1, choice++) {
      int count = 0;
      for (int row = 0; row < size; row++) {
        cells[count] = words[row];
        count += choices[row] == choice ? 1 : 0;
      }
      writeGroup(out, Group.firstOf(rest), cells, count, column.objects(), depth);
    }
  }

  private static Column readMixed(Input in, int groups, int size, int depth) {
    Column[] parts = new Column[Integer.bitCount(groups)];
    long[] words = Integers.readBelow(in, size, parts.length);
    int[] counts = new int[parts.length];
    for (long choice : words) {
      counts[(int) choice]++;
    }
    List<Object> objects = new ArrayList<>();
    int[] firstObject = new int[parts.length];
    for (int rest = groups, choice = 0; rest != 0; rest &= rest - 1, choice++) {
      in.require(counts[choice] > 0, "a column lacks a kind that it names");
      parts[choice] = readGroup(in, Group.firstOf(rest), counts[choice], depth);
      firstObject[choice] = parts[choice].objects().length == 0 ? 0 : objects.size();
      objects.addAll(Arrays.asList(parts[choice].objects()));
    }
    byte[] kinds = new byte[size];
    int[] taken = new int[parts.length];
    for (int row = 0; row < size; row++) {
      int choice = (int) words[row];
      int cell = taken[choice]++;
      kinds[row] = parts[choice].kinds()[cell];
      words[row] = parts[choice].words()[cell] + firstObject[choice];
    }
    return Column.of(size, kinds, words, objects.toArray());
  }

  private static void writeGroup(
      Output out, Group group, long[] cells, int count, Object[] objects, int depth) {
    switch (group) {
      case ABSENT, NULL -> {}
      case INTEGER, TIME, BOOLEAN -> Integers.write(out, cells, count);
      case DOUBLE, NUMBER -> Doubles.write(out, cells, count);
      case TEXT -> Dictionary.of(objects, cells, count).writeTexts(out);
      case BYTES -> Dictionary.of(objects, cells, count).writeBytes(out);
      case NESTED -> {
        Object[] values = new Object[count];
        Arrays.setAll(values, i -> objects[(int) cells[i]]);
        NestedWriter.write(out, values, depth + 1);
      }
    }
  }

  private static Column readGroup(Input in, Group group, int count, int depth) {
    Kind kind = group.kind;
    return switch (group) {
      case ABSENT, NULL -> Column.of(count, kind, new long[count]);
      case INTEGER, TIME -> Column.of(count, kind, Integers.read(in, count));
      case BOOLEAN -> Column.of(count, kind, Integers.readBelow(in, count, 2));
      case DOUBLE -> Column.of(count, kind, Doubles.read(in, count));
      case NUMBER -> numbers(Doubles.read(in, count));
      case TEXT -> column(kind, Dictionary.readTexts(in, count));
      case BYTES -> column(kind, Dictionary.readBytes(in, count));
      case NESTED -> column(kind, Dictionary.listing(NestedReader.read(in, count, depth + 1)));
    };
  }

  private static Column column(Kind kind, Dictionary cells) {
    return Column.of(cells.indexes().length, kind, cells.indexes(), cells.entries());
  }

  private static Column numbers(long[] words) {
    byte[] kinds = new byte[words.length];
    for (int row = 0; row < words.length; row++) {
      boolean whole = isWhole(words[row]);
      kinds[row] = whole ? INTEGER : DOUBLE;
      words[row] = whole ? (long) Double.longBitsToDouble(words[row]) : words[row];
    }
    return Column.of(words.length, kinds, words, NO_OBJECTS);
  }

  private static boolean isWhole(long doubleBits) {
    double value = Double.longBitsToDouble(doubleBits);
    return value == Math.rint(value);
  }

  private static boolean isExact(long integer) {
    return integer >= -MAX_EXACT && integer <= MAX_EXACT;
  }
}

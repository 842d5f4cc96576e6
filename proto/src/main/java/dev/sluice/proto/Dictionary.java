package dev.sluice.proto;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Text or byte cells as entries and an index for each cell. The indexes are left out if there is
 * one entry, or one for each cell.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record Dictionary(Object[] entries, long[] indexes) {
  /** Keeps the objects that the cells use, in the order of their first use. */
  static Dictionary of(Object[] objects, long[] cells, int count) {
    int[] renumbered = new int[objects.length];
    Object[] entries = new Object[Math.min(count, objects.length)];
    long[] indexes = new long[count];
    int size = 0;
    for (int i = 0; i < count; i++) {
      int old = (int) cells[i];
      if (renumbered[old] == 0) {
        entries[size++] = objects[old];
        renumbered[old] = size;
      }
      indexes[i] = renumbered[old] - 1L;
    }
    return new Dictionary(Arrays.copyOf(entries, size), indexes);
  }

  void writeTexts(Output out) {
    Dictionary chosen = out.effort == Effort.SMALL && entries.length > 1 ? shortest() : this;
    chosen.writeIndexes(out);
    Texts.write(out, Arrays.copyOf(chosen.entries, chosen.entries.length, String[].class));
  }

  static Dictionary readTexts(Input in, int count) {
    int size = readSize(in, count);
    long[] indexes = readIndexes(in, count, size);
    return new Dictionary(Texts.read(in, size), indexes);
  }

  void writeBytes(Output out) {
    writeIndexes(out);
    out.budget.payForObjects(entries.length);
    long[] lengths = new long[entries.length];
    Arrays.setAll(lengths, i -> ((byte[]) entries[i]).length);
    Integers.write(out, lengths, lengths.length);
    for (Object entry : entries) {
      out.budget.payForBytes(((byte[]) entry).length);
      out.writeBytes((byte[]) entry);
    }
  }

  static Dictionary readBytes(Input in, int count) {
    int size = readSize(in, count);
    long[] indexes = readIndexes(in, count, size);
    in.budget.payForObjects(size);
    long[] lengths = Integers.read(in, size);
    Object[] entries = new Object[size];
    for (int i = 0; i < size; i++) {
      int start = in.take(lengths[i]);
      in.budget.payForBytes(lengths[i]);
      entries[i] = Arrays.copyOfRange(in.array(), start, start + (int) lengths[i]);
    }
    return new Dictionary(entries, indexes);
  }

  /** Returns the cells that are these entries, in turn. */
  static Dictionary listing(Object[] entries) {
    return new Dictionary(entries, upTo(entries.length));
  }

  /**
   * Lists every cell if few texts repeat. Else sorts the distinct ones, which brings their numbers
   * close together and makes one batch's dictionary look like the last one's to a compressor.
   */
  private Dictionary shortest() {
    Map<Object, Integer> ranks = new HashMap<>(2 * entries.length);
    long distinctChars = 0;
    for (Object entry : entries) {
      distinctChars += ranks.put(entry, 0) == null ? ((String) entry).length() : 0;
    }
    if (4L * ranks.size() > 3L * indexes.length) {
      Object[] cells = new Object[indexes.length];
      Arrays.setAll(cells, i -> entries[(int) indexes[i]]);
      long chars = Arrays.stream(cells).mapToLong(cell -> ((String) cell).length()).sum();
      if (chars <= 2 * distinctChars) {
        return listing(cells);
      }
    }
    Object[] sorted = ranks.keySet().toArray();
    Arrays.sort(sorted);
    for (int rank = 0; rank < sorted.length; rank++) {
      ranks.put(sorted[rank], rank);
    }
    int[] rankOfEntry = new int[entries.length];
    Arrays.setAll(rankOfEntry, i -> ranks.getOrDefault(entries[i], 0));
    long[] ranked = new long[indexes.length];
    Arrays.setAll(ranked, i -> rankOfEntry[(int) indexes[i]]);
    return new Dictionary(sorted, ranked);
  }

  private void writeIndexes(Output out) {
    if (indexes.length > 1) {
      out.writeVarint(entries.length - 1);
    }
    if (entries.length > 1 && entries.length < indexes.length) {
      Integers.write(out, indexes, indexes.length);
    }
  }

  private static int readSize(Input in, int count) {
    return count == 1 ? 1 : 1 + in.readCount(count - 1);
  }

  private static long[] readIndexes(Input in, int count, int size) {
    if (size == 1) {
      return new long[count];
    }
    return size == count ? upTo(count) : Integers.readBelow(in, count, size);
  }

  private static long[] upTo(int count) {
    long[] indexes = new long[count];
    Arrays.setAll(indexes, i -> i);
    return indexes;
  }
}

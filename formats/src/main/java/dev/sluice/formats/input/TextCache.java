package dev.sluice.formats.input;

import dev.sluice.readings.ColumnBuilder;
import java.util.Arrays;

/** Makes strings from characters, reusing recent ones: most text in readings is a few labels. */
final class TextCache {
  private static final int SLOT_BITS = 14;
  private static final int SLOTS = 1 << SLOT_BITS;
  private static final int MAX_CACHED_CHARS = 40;
  private static final int WORD_BITS = 20;
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  // Up to seven Latin-1 characters, after a 1 that marks their number, are their own key. Other
  // texts have the slots after those, and one last slot serves all that are too long to keep.
  private final long[] shortKeys = new long[SLOTS];
  private final char[][] longKeys = new char[SLOTS][];
  private final String[] texts = new String[2 * SLOTS + 1];

  // Where each text was last put: a builder's number, and below it the word there.
  private final long[] places = new long[texts.length];

  String get(char[] chars, int from, int to) {
    return texts[find(chars, from, to)];
  }

  /**
   * Returns a text's word in a column. One that it has had before costs no look at a string.
   *
   * @param columnNumber above 0, and never given for another builder
   */
  long wordIn(ColumnBuilder column, long columnNumber, char[] chars, int from, int to) {
    int slot = find(chars, from, to);
    if (places[slot] >>> WORD_BITS != columnNumber) {
      places[slot] = (columnNumber << WORD_BITS) | column.wordOf(texts[slot]);
    }
    return places[slot] & ((1 << WORD_BITS) - 1);
  }

  private int find(char[] chars, int from, int to) {
    if (to - from >= Long.BYTES) {
      return findLong(chars, from, to);
    }
    long key = 1;
    int bits = 0;
    for (int i = from; i < to; i++) {
      key = (key << Byte.SIZE) | chars[i];
      bits |= chars[i];
    }
    if (bits > 0xFF) {
      return findLong(chars, from, to);
    }
    int slot = slotOf(key);
    // A second choice keeps apart most of a few thousand ids that would else evict one another.
    slot ^= shortKeys[slot] == key || shortKeys[slot] == 0 ? 0 : 1;
    if (shortKeys[slot] != key) {
      shortKeys[slot] = key;
      fill(slot, chars, from, to);
    }
    return slot;
  }

  private int findLong(char[] chars, int from, int to) {
    if (to - from > MAX_CACHED_CHARS) {
      fill(2 * SLOTS, chars, from, to);
      return 2 * SLOTS;
    }
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + chars[i];
    }
    int slot = slotOf(hash);
    char[] key = longKeys[slot];
    if (key == null || !Arrays.equals(key, 0, key.length, chars, from, to)) {
      longKeys[slot] = Arrays.copyOfRange(chars, from, to);
      fill(SLOTS + slot, chars, from, to);
    }
    return SLOTS + slot;
  }

  private void fill(int slot, char[] chars, int from, int to) {
    texts[slot] = new String(chars, from, to - from);
    places[slot] = 0;
  }

  private static int slotOf(long key) {
    return (int) ((key * SCATTER) >>> (Long.SIZE - SLOT_BITS));
  }
}

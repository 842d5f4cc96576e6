package dev.sluice.formats.input;

import dev.sluice.readings.ColumnBuilder;
import java.util.Arrays;

/** Makes strings from characters, reusing recent ones: most text in readings is a few labels. */
final class TextCache {
  private static final int FIRST_SLOT_BITS = 4;
  private static final int FULL_SLOT_BITS = 14;
  private static final int SHARED_SLOT_BITS = 18;
  private static final int FILLS_BEFORE_GROWING = 256;
  private static final int MAX_CACHED_CHARS = 40;
  private static final int WORD_BITS = 20;
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  // Up to seven Latin-1 characters, after a 1 that marks their number, are their own key. Other
  // texts have the slots after those, and one last slot serves all that are too long to keep.
  private long[] shortKeys = {};
  private char[][] longKeys = {};
  private String[] texts = {};

  // Where each text was last put: a batch's number plus one, and below it the word there.
  private long[] places = {};

  private final int fullSlotBits;
  private int slotBits;
  private long fills;

  /** Starts small, since the full tables would cost an input of one reading most of its time. */
  TextCache() {
    this(1);
  }

  /** Makes one of so many caches, which stay within a bound between them. */
  TextCache(int caches) {
    int shareBits = SHARED_SLOT_BITS - (Integer.SIZE - Integer.numberOfLeadingZeros(caches));
    fullSlotBits = Math.max(FIRST_SLOT_BITS, Math.min(FULL_SLOT_BITS, shareBits));
    resize(FIRST_SLOT_BITS);
  }

  private void resize(int bits) {
    slotBits = bits;
    shortKeys = new long[1 << bits];
    longKeys = new char[1 << bits][];
    texts = new String[(2 << bits) + 1];
    places = new long[texts.length];
  }

  String get(char[] chars, int from, int to) {
    int slot = find(chars, from, to);
    return texts[slot];
  }

  /**
   * Returns a text's word in a column, which is always the same one of its batch. A text that the
   * batch has had before costs no look at a string.
   */
  long wordIn(ColumnBuilder column, long batchNumber, char[] chars, int from, int to) {
    if (to - from > MAX_CACHED_CHARS) {
      // Each column has a cache, so not even the last long text is kept.
      return column.wordOf(new String(chars, from, to - from));
    }
    int slot = find(chars, from, to);
    if (places[slot] >>> WORD_BITS != batchNumber + 1) {
      places[slot] = ((batchNumber + 1) << WORD_BITS) | column.wordOf(texts[slot]);
    }
    return places[slot] & ((1 << WORD_BITS) - 1);
  }

  private int find(char[] chars, int from, int to) {
    if (fills == FILLS_BEFORE_GROWING && slotBits < fullSlotBits) {
      resize(fullSlotBits);
    }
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
    int slots = longKeys.length;
    if (to - from > MAX_CACHED_CHARS) {
      fill(2 * slots, chars, from, to);
      return 2 * slots;
    }
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + chars[i];
    }
    int slot = slotOf(hash);
    char[] key = longKeys[slot];
    if (key == null || !Arrays.equals(key, 0, key.length, chars, from, to)) {
      longKeys[slot] = Arrays.copyOfRange(chars, from, to);
      fill(slots + slot, chars, from, to);
    }
    return slots + slot;
  }

  private void fill(int slot, char[] chars, int from, int to) {
    texts[slot] = new String(chars, from, to - from);
    places[slot] = 0;
    fills++;
  }

  private int slotOf(long key) {
    return (int) ((key * SCATTER) >>> (Long.SIZE - slotBits));
  }
}

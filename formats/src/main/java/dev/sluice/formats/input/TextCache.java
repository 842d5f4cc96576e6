package dev.sluice.formats.input;

import java.util.Arrays;

/** Makes strings from characters, reusing recent ones: most text in readings is a few labels. */
final class TextCache {
  private static final int SLOT_BITS = 14;
  private static final int MAX_CACHED_CHARS = 40;

  private final char[][] keys = new char[1 << SLOT_BITS][];
  private final String[] texts = new String[1 << SLOT_BITS];

  // Up to seven Latin-1 characters, after a 1 that marks their number, are their own key.
  private final long[] shortKeys = new long[1 << SLOT_BITS];
  private final String[] shortTexts = new String[1 << SLOT_BITS];

  String get(char[] chars, int from, int to) {
    if (to - from >= Long.BYTES) {
      return getLong(chars, from, to);
    }
    long key = 1;
    int bits = 0;
    for (int i = from; i < to; i++) {
      key = (key << Byte.SIZE) | chars[i];
      bits |= chars[i];
    }
    if (bits > 0xFF) {
      return getLong(chars, from, to);
    }
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
    if (shortKeys[slot] != key) {
      shortKeys[slot] = key;
      shortTexts[slot] = new String(chars, from, to - from);
    }
    return shortTexts[slot];
  }

  private String getLong(char[] chars, int from, int to) {
    if (to - from > MAX_CACHED_CHARS) {
      return new String(chars, from, to - from);
    }
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + chars[i];
    }
    int slot = (hash * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
    char[] key = keys[slot];
    if (key == null || !Arrays.equals(key, 0, key.length, chars, from, to)) {
      keys[slot] = Arrays.copyOfRange(chars, from, to);
      texts[slot] = new String(chars, from, to - from);
    }
    return texts[slot];
  }
}

package dev.sluice.proto;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Texts that differ only in their digits, such as {@code pump-0042} or ISO times, as a few
 * templates and a number each. The numbers then get deltas and bit-packing, where a compressor
 * would spend about three bytes a text on finding the same characters again.
 *
 * <p>A text's number is its last 18 digits, read as one, and its template has zeros in their place.
 */
final class Templates {
  private static final int MAX_DIGITS = 18;
  private static final int MAX_CHARS = 128;
  private static final int MIN_TEXTS_PER_TEMPLATE = 3;

  private final String[] templates;
  private final long[] choices;
  private final long[] numbers;

  private Templates(String[] templates, long[] choices, long[] numbers) {
    this.templates = templates;
    this.choices = choices;
    this.numbers = numbers;
  }

  /** Returns null if the texts have too little in common. */
  static @Nullable Templates of(String[] texts) {
    int limit = texts.length / MIN_TEXTS_PER_TEMPLATE;
    if (limit == 0) {
      return null;
    }
    Map<String, Integer> indexByTemplate = new LinkedHashMap<>();
    long[] choices = new long[texts.length];
    long[] numbers = new long[texts.length];
    char[] previous = {};
    for (int i = 0; i < texts.length; i++) {
      if (texts[i].length() > MAX_CHARS) {
        return null;
      }
      char[] chars = texts[i].toCharArray();
      numbers[i] = takeDigits(chars);
      choices[i] =
          i > 0 && Arrays.equals(chars, previous)
              ? choices[i - 1]
              : indexByTemplate.computeIfAbsent(new String(chars), key -> indexByTemplate.size());
      if (indexByTemplate.size() > limit) {
        return null;
      }
      previous = chars;
    }
    return new Templates(indexByTemplate.keySet().toArray(new String[0]), choices, numbers);
  }

  void write(Output out) {
    out.budget.payForObjects(choices.length);
    for (long choice : choices) {
      out.budget.payForBytes(templates[(int) choice].length());
    }
    out.writeVarint(templates.length);
    Texts.writePlain(out, templates);
    Integers.write(out, choices, choices.length);
    Integers.write(out, numbers, numbers.length);
  }

  static String[] read(Input in, int count) {
    in.budget.payForObjects(count);
    String[] templates = Texts.readPlain(in, in.readCount(count));
    long[] choices = Integers.readBelow(in, count, templates.length);
    long[] numbers = Integers.read(in, count);
    String[] texts = new String[count];
    for (int i = 0; i < count; i++) {
      String template = templates[(int) choices[i]];
      in.budget.payForBytes(template.length());
      char[] chars = template.toCharArray();
      long rest = numbers[i];
      for (int at = chars.length - 1; at >= 0 && rest > 0; at--) {
        if (isDigit(chars[at])) {
          chars[at] = (char) ('0' + rest % 10);
          rest /= 10;
        }
      }
      in.require(rest == 0, "a number does not fit its template");
      texts[i] = new String(chars);
    }
    return texts;
  }

  /** Turns a text into its template, and returns its number. */
  private static long takeDigits(char[] chars) {
    long number = 0;
    long unit = 1;
    for (int at = chars.length - 1, digits = 0; at >= 0 && digits < MAX_DIGITS; at--) {
      if (isDigit(chars[at])) {
        number += unit * (chars[at] - '0');
        unit *= 10;
        digits++;
        chars[at] = '0';
      }
    }
    return number;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}

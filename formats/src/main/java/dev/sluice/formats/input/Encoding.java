package dev.sluice.formats.input;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/** Turns bytes into text. */
final class Encoding {
  static final Charset LEGACY = Charset.forName("windows-1252");

  /** Takes the place of bytes that the encoding lacks, so that their line can be named. */
  static final char UNREADABLE = '\uFFFF';

  /** ICU grants UTF-16 this much confidence on no evidence. */
  private static final int NO_CONFIDENCE = 10;

  /** How much of a head is looked at. */
  static final int SAMPLE_BYTES = 1 << 16;

  private Encoding() {}

  /**
   * Asks ICU. Its guesses among 8-bit encodings rest on language, which a table has too little of.
   */
  static Charset of(byte[] head) {
    byte[] sample = Arrays.copyOf(head, Math.min(head.length, SAMPLE_BYTES));
    return Arrays.stream(new CharsetDetector().setText(sample).detectAll())
        .filter(match -> match.getName().startsWith("UTF") && match.getConfidence() > NO_CONFIDENCE)
        .map(CharsetMatch::getName)
        .findFirst()
        .map(Charset::forName)
        .orElse(LEGACY);
  }

  /** Returns whether {@link #of} would have only ASCII text to go by, and so is not yet asked. */
  static boolean isOpen(byte[] head) {
    int end = Math.min(head.length, SAMPLE_BYTES);
    int at = 0;
    while (at < end && head[at] > 0) {
      at++;
    }
    return at == end;
  }

  static Reader reader(InputStream bytes, Charset charset) {
    return new InputStreamReader(
        bytes,
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(UNREADABLE)));
  }

  static BadInputException unreadable(long line) {
    return new BadInputException(
        line,
        "it has bytes that do not fit the text's encoding;"
            + " name that with --encoding, such as --encoding windows-1252");
  }
}

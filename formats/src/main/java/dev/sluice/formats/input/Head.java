package dev.sluice.formats.input;

import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.regex.Pattern;

/**
 * The start of an input, from which its dialect is told.
 *
 * @param isAll whether the input ends here
 */
record Head(String text, boolean isAll) {
  private static final Pattern BINARY =
      Pattern.compile(
          "[^\\r\\n]{0,200}?[\\x00-\\x08\\x0E-\\x19]|BZh\\d|\\S?7zXZ|PAR1|%PDF|.PNG\\r");
  private static final Pattern MARKUP = Pattern.compile("(?i)\\s*<(\\?xml|!doctype|html)");

  Head(byte[] bytes, Charset charset, boolean isAll) {
    this(withoutMark(new String(bytes, charset)), isAll);
  }

  private static String withoutMark(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** Returns the lines that are known to be whole. */
  Reader lines() {
    int end = isAll ? text.length() : afterLastLine();
    return new StringReader(text.substring(0, end));
  }

  private int afterLastLine() {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) != '\n' && text.charAt(end - 1) != '\r') {
      end--;
    }
    return end;
  }

  void requireText() throws BadInputException {
    if (text.startsWith("PK\3\4")) {
      throw new BadInputException(
          "it is a zip archive or a workbook; unpack it, or save it as CSV");
    } else if (MARKUP.matcher(text).lookingAt()) {
      throw new BadInputException("it is XML or a web page, not CSV or JSON");
    } else if (BINARY.matcher(text).lookingAt()) {
      throw new BadInputException(
          "it is not CSV or JSON text, plain or gzipped; if it is, name its --encoding");
    }
  }
}

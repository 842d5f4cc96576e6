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
    this(new String(bytes, charset).replaceFirst("^\uFEFF", ""), isAll);
  }

  /** Returns the lines that are known to be whole. */
  Reader lines() {
    int end = isAll ? text.length() : Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    return new StringReader(text.substring(0, end));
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

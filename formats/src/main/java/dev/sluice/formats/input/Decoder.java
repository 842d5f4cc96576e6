package dev.sluice.formats.input;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Supplier;

/** Reads one format. Its steps are taken in order. */
interface Decoder {
  /** Checks the text and learns from it, yielding nothing. */
  void survey(Tape text) throws IOException;

  /** Holds the columns that must be numbers to that, and returns whether to survey again. */
  default boolean requireNumbers(Supplier<List<String>> numberFields) {
    return false;
  }

  /**
   * Makes the choices that the survey was for.
   *
   * @param sawAll whether the survey covered the whole input
   */
  Dialect settle(Charset encoding, boolean sawAll) throws BadInputException;

  /** Reads the text again from its start, yielding readings. */
  void decode(Tape text) throws IOException;
}

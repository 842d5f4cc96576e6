package dev.sluice.formats.input;

import java.io.IOException;
import java.nio.charset.Charset;

/** Reads one format. Its three steps are taken once each, in order. */
interface Decoder {
  /** Checks the text and learns from it, yielding nothing. */
  void survey(Tape text) throws IOException;

  /**
   * Makes the choices that the survey was for.
   *
   * @param sawAll whether the survey covered the whole input
   */
  Dialect settle(Charset encoding, boolean sawAll) throws BadInputException;

  /** Reads the text again from its start, yielding readings. */
  void decode(Tape text) throws IOException;
}

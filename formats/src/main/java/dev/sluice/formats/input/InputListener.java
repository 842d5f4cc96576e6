package dev.sluice.formats.input;

import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.List;

/** Takes what an {@link Input} yields, on the thread that reads. What it throws ends the read. */
public interface InputListener {
  /** Takes the next readings. */
  void readings(Batch batch) throws IOException;

  /** Is told, in words for the user, of a choice that they may want to overrule. */
  default void notice(String message) {}

  /**
   * Returns the fields that may hold only numbers where the readings go. It is asked at most once,
   * and only if a few cells are about to make text of a column of numbers.
   */
  default List<String> numberFields() {
    return List.of();
  }

  /** Is told how the input is read, before any readings. */
  default void dialect(Dialect dialect) {}

  /**
   * Takes a bad line that was skipped.
   *
   * @param text the line or lines as they were written, without the last line ending
   */
  default void rejected(BadInputException fault, String text) throws IOException {}

  /** Is told now and then how much of the work on a file is done, from 0 to 1, by any thread. */
  default void progress(double done) {}

  /** Is called several times a second while a pipe is silent. No readings are held back then. */
  default void waiting() throws IOException {}
}

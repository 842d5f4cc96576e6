package dev.sluice.predicate.query;

import java.util.function.Function;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * Whether the clause being read speaks of one reading, or of a window's group.
 *
 * @param refusal why what only groups have cannot stand here; null if it can
 * @param aliases gives the output that a name stands for here, if any
 */
record Level(@Nullable String refusal, Function<Path, @Nullable Expr> aliases) {
  static final Level NO_WINDOW =
      readings(
          "needs a WINDOW, since a stream never ends; put one after the stream, such as WINDOW"
              + " TUMBLING (SIZE 1 MINUTE)");
  static final Level WHERE = readings("is not known yet in WHERE; test it in HAVING");
  static final Level KEY = readings("cannot stand in GROUP BY; rows are by window and key already");
  static final Level ARGUMENT = readings("cannot stand inside an aggregate");
  static final Level GROUPS = new Level(null, path -> null);

  private static Level readings(String refusal) {
    return new Level(refusal, path -> null);
  }

  /** Refuses something that only groups have, unless this is their level. */
  void requireGroups(Token at, String what) {
    if (refusal != null) {
      throw new QueryException(at, what + " " + refusal);
    }
  }
}

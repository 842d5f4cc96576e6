package dev.sluice.broker.sharing;

import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Values;

/** Covers and field lists as {@code status} and {@code explain} show them. */
public final class Descriptions {
  private static final int MAX_CHARS = 2000;

  private Descriptions() {}

  /** Cuts long SQL short. */
  public static String shorten(String sql) {
    return Values.abridge(sql, MAX_CHARS, " ...");
  }

  /** Lists fields. */
  public static String of(FieldSet fields) {
    return shorten(String.join(", ", fields.paths(Envelope::shown)));
  }
}

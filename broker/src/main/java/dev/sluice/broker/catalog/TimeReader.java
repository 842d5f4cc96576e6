package dev.sluice.broker.catalog;

import dev.sluice.formats.time.TimeParser;
import dev.sluice.predicate.query.Definition;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;

/** Reads the times in one field of one batch, as a stream's definition says to. */
final class TimeReader {
  /** A reading whose time lies this near to its arrival is taken to be live. */
  private static final long LIVE_NANOS = Duration.ofMinutes(10).toNanos();

  private final TimeParser parser;
  private final ZoneId zone;
  private final long arrivalNanos;
  private final StringBuilder text = new StringBuilder();
  private char[] chars = new char[0];

  /**
   * Makes a reader that knows nothing of earlier batches, which may have come from other devices.
   *
   * @throws IllegalArgumentException if the definition's format is not one
   */
  TimeReader(Definition definition, long arrivalNanos) {
    String format = definition.timeFormat();
    this.zone = definition.zone();
    this.parser = format == null ? TimeParser.standard(zone) : TimeParser.of(format, zone);
    this.arrivalNanos = arrivalNanos;
  }

  /** Returns the time in any cell, with no regard to those before it, which other devices sent. */
  long readAlone(Column column, int row) throws BadReading {
    parser.forget();
    return read("time", column, row);
  }

  /** Returns the time in a cell that is neither absent nor null. */
  long read(String field, Column column, int row) throws BadReading {
    long word = column.words()[row];
    Kind kind = column.kind(row);
    text.setLength(0);
    switch (kind) {
      case TIME -> {
        return word;
      }
      case TEXT -> text.append((String) column.objects()[(int) word]);
      case INTEGER -> text.append(word);
      case DOUBLE -> text.append(BigDecimal.valueOf(Double.longBitsToDouble(word)).toPlainString());
      default ->
          throw new BadReading(
              row, "'%s' is %s, not a time".formatted(field, Checks.describe(column, row)));
    }
    try {
      return parse();
    } catch (DateTimeException e) {
      // The parser speaks of the flags of pub, which here are settings.
      String reason =
          String.valueOf(e.getMessage())
              .replace("--time-format", "time_format")
              .replace("--zone", "zone");
      throw new BadReading(row, "in '%s', %s".formatted(field, reason));
    }
  }

  private long parse() {
    if (chars.length < text.length()) {
      chars = new char[text.length()];
    }
    text.getChars(0, text.length(), chars, 0);
    long repeated = parser.repeatedHourTimes();
    long time = parser.survey(chars, 0, text.length());
    Optional<String> doubt = parser.doubt();
    if (doubt.isPresent()) {
      throw new DateTimeException(doubt.get());
    }
    return parser.repeatedHourTimes() == repeated ? time : livePass(time);
  }

  /** Clocks show an hour twice in autumn. A live reading belongs to the pass that is under way. */
  private long livePass(long guess) {
    ZonedDateTime local = Values.instant(guess).atZone(zone);
    for (ZonedDateTime pass :
        List.of(local.withEarlierOffsetAtOverlap(), local.withLaterOffsetAtOverlap())) {
      long nanos = Values.epochNanos(pass.toInstant());
      if (Math.abs(nanos - arrivalNanos) <= LIVE_NANOS) {
        return nanos;
      }
    }
    return guess;
  }
}

package dev.sluice.formats.input;

import dev.sluice.formats.time.TimeParser;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What every format shares once a record is parsed: its time, its limits, and where it goes. */
final class Results {
  /** No less than what {@link dev.sluice.readings.Batch#weight} adds for a field or a reading. */
  static final int FIELD_OVERHEAD_BYTES = 128;

  private static final int MAX_NOTICES = 20;
  private static final Pattern ZONE_IN_NAME =
      Pattern.compile(
          "(GMT|UTC) ?[-+](?=[0:]*[1-9])[\\d:]+|\\b([CEMP][SD]T|[CEW]ES?T|LST|(?i:local))\\b");

  private final InputOptions options;
  private final InputListener listener;
  private final TimeParser times;
  private final BatchBuilder builder = new BatchBuilder();
  private final Set<String> noticed = new HashSet<>();
  private boolean surveying = true;
  private long batchNumber;

  Results(InputOptions options, InputListener listener) {
    this.options = options;
    this.listener = listener;
    InputOptions.Time time = options.time();
    times =
        time.format() == null
            ? TimeParser.standard(time.zone())
            : TimeParser.of(time.format(), time.zone());
  }

  /** Returns where the next reading's cells go. Set them all, and end it, before reading on. */
  BatchBuilder builder() {
    return builder;
  }

  /** Returns a number that changes whenever the builder's columns are replaced. */
  long batchNumber() {
    return batchNumber;
  }

  void endReading() throws IOException {
    builder.endRow();
    flushIfFull();
  }

  void flushIfFull() throws IOException {
    if (builder.isFull()) {
      flush();
    }
  }

  void flush() throws IOException {
    if (builder.size() > 0) {
      batchNumber++;
      listener.readings(builder.build());
    }
  }

  boolean hasTimes() {
    return !options.time().fields().isEmpty();
  }

  /** Reads the next reading's time. */
  long time(long line, char[] text, int from, int to) throws BadInputException {
    try {
      long time = times.survey(text, from, to);
      Optional<String> doubt = surveying ? Optional.empty() : times.doubt();
      if (doubt.isPresent()) {
        throw new BadInputException(line, doubt.get());
      }
      return time;
    } catch (DateTimeException e) {
      throw new BadInputException(line, String.valueOf(e.getMessage()));
    }
  }

  void requireWeight(long line, long bytes) throws BadInputException {
    if (bytes > options.maxReadingBytes()) {
      throw new BadInputException(
          line, "the reading takes more than the limit of " + options.maxReadingBytes() + " bytes");
    }
  }

  /** Throws a fault, unless bad lines are to be skipped. */
  void tolerate(BadInputException fault) throws BadInputException {
    if (!options.skipBadLines()) {
      throw fault;
    }
  }

  /** Reports a fault that was tolerated. The survey meets it too, and says nothing. */
  void reject(BadInputException fault, String text) throws IOException {
    if (!surveying) {
      listener.rejected(fault, text.replace(Encoding.UNREADABLE, '\uFFFD'));
    }
  }

  void notice(String message) {
    noticeOnce(message, message);
  }

  /** Gives a notice, unless there has been one on this topic, or too many. */
  void noticeOnce(String topic, String message) {
    if (noticed.size() <= MAX_NOTICES && noticed.add(topic)) {
      listener.notice(noticed.size() > MAX_NOTICES ? "further notices are left out" : message);
    }
  }

  void endSurvey() throws BadInputException {
    Optional<String> doubt = times.doubt();
    if (doubt.isPresent()) {
      throw new BadInputException(doubt.get());
    }
    times.oddCount().ifPresent(this::notice);
    noteZoneInName();
    times.rewind();
    surveying = false;
  }

  /** Some loggers name their zone only in the header, as in "Date Time, GMT-05:00". */
  private void noteZoneInName() {
    InputOptions.Time time = options.time();
    Matcher named = ZONE_IN_NAME.matcher(String.join(" ", time.fields()));
    if (time.zone().equals(ZoneOffset.UTC) && named.find()) {
      notice(
          "times that name no zone are read as UTC, though their field's name says %s; see --zone"
              .formatted(named.group()));
    }
  }

  void finish() throws IOException {
    flush();
    if (times.repeatedHourTimes() > 0) {
      listener.notice(
          ("the clocks of %s showed an hour twice, and it holds %d of the times;"
                  + " each is placed by the order of the readings")
              .formatted(options.time().zone(), times.repeatedHourTimes()));
    }
  }

  static void requireFields(long line, int count) throws BadInputException {
    if (count > Reading.MAX_FIELDS) {
      throw new BadInputException(
          line, "the reading has more than the limit of " + Reading.MAX_FIELDS + " fields");
    }
  }
}

package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Turns JSON objects into readings, whether they come a line each, spread over lines, or in arrays.
 *
 * <p>After broken JSON that is to be skipped, a new parser starts at the next line that opens an
 * object no further in than the broken one. Inside an array there is no such safe place.
 */
final class JsonDecoder implements Decoder {
  /** The parts of Jackson's messages that speak to a programmer. */
  private static final String JACKSON_DETAIL =
      " \\(code [^)]*\\)|, from `[^`]*`|[:;,]? enable `.*| \\((for|start marker|not recognized) .*";

  private final InputOptions options;
  private final Results results;
  private final JsonFactory factory;
  private final List<FieldPath> timePaths;
  private final JsonObjects objects;
  private final StringBuilder timeText = new StringBuilder();
  private char[] timeChars = {};

  private boolean surveying = true;
  private long readingCount;
  private @Nullable String wrappedArray;

  // Where the current parser began on the tape, and where the value at hand began for that parser.
  private long linesBefore;
  private long charsBefore;
  private @Nullable TokenStreamLocation start;
  private boolean inArray;

  // The line of a bracket that no value has followed yet. It may open a remark such as "[INFO]".
  private int bareBracketLine;

  JsonDecoder(InputOptions options, Results results) {
    this.options = options;
    this.results = results;
    timePaths = options.time().fields().stream().map(FieldPath::new).toList();
    objects = new JsonObjects(options, timePaths, results);
    factory =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_YAML_COMMENTS)
            .enable(JsonReadFeature.ALLOW_RS_CONTROL_CHAR)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxStringLength(options.maxReadingBytes()).build())
            .build();
  }

  @Override
  public void survey(Tape text) throws IOException {
    read(text);
  }

  @Override
  public Dialect settle(Charset encoding, boolean sawAll) {
    if (sawAll && readingCount == 1 && wrappedArray != null) {
      results.notice(
          "the input is one object, so it is one reading; if the readings are in %s, take them out"
                  .formatted(quote(wrappedArray))
              + " first, as with jq");
    }
    if (sawAll && readingCount > 0 && !objects.unmet().isEmpty()) {
      results.notice(
          "--text and --number take top-level fields as they are spelled, and no reading has "
              + Names.list(objects.unmet()));
    }
    surveying = false;
    return new Dialect("JSON", encoding, List.of(), "");
  }

  @Override
  public void decode(Tape text) throws IOException {
    read(text);
  }

  private void read(Tape text) throws IOException {
    while (true) {
      text.restart();
      linesBefore = text.line() - 1;
      charsBefore = text.offset();
      start = null;
      inArray = false;
      JsonParser json = factory.createParser(ObjectReadContext.empty(), text);
      try (json) {
        if (parse(json, text)) {
          return;
        }
      } catch (JacksonIOException e) {
        throw e.getCause();
      } catch (JacksonException e) {
        skipBroken(text, e, e.getLocation() != null ? e.getLocation() : json.currentLocation());
      }
    }
  }

  /** Returns whether it reached the end, rather than a place where a new parser must start. */
  private boolean parse(JsonParser json, Tape text) throws IOException {
    for (JsonToken token; (token = json.nextToken()) != null; start = null) {
      if (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
        inArray = !inArray;
        bareBracketLine = inArray ? json.currentTokenLocation().getLineNr() : 0;
        continue;
      }
      bareBracketLine = 0;
      start = json.currentTokenLocation();
      long line = linesBefore + start.getLineNr();
      if (options.skipBadLines()) {
        text.toOffset(charsBefore + start.getCharOffset(), false);
      }
      try {
        if (token != JsonToken.START_OBJECT) {
          throw new BadInputException(
              line, "a reading is a JSON object, in braces, not " + quote(json.getString()));
        }
        accept(objects.read(json, text, line, surveying), line);
      } catch (BadInputException e) {
        results.tolerate(e);
        if (token != JsonToken.START_OBJECT && !inArray) {
          // It may be the end of a line whose start is lost, so what follows it cannot be trusted.
          skipToNextObject(text, e, line);
          return false;
        }
        while (json.streamReadContext().getNestingDepth() > (inArray ? 1 : 0)) {
          json.nextToken();
        }
        results.reject(
            e, text.toOffset(charsBefore + json.currentLocation().getCharOffset(), true));
      }
    }
    return true;
  }

  private void accept(Fields reading, long line) throws IOException {
    long time = timePaths.isEmpty() ? 0 : time(reading, line);
    if (!surveying) {
      if (!timePaths.isEmpty()) {
        results.builder().setTime(time);
      }
      reading.writeTo(results.builder());
      results.endReading();
    } else if (readingCount++ == 0 && !inArray) {
      wrappedArray =
          reading.names().stream()
              .filter(
                  name ->
                      reading.get(name) instanceof List<?> items
                          && items.size() > 1
                          && items.get(0) instanceof Map<?, ?>)
              .findFirst()
              .orElse(null);
    }
  }

  private long time(Fields reading, long line) throws BadInputException {
    timeText.setLength(0);
    for (FieldPath path : timePaths) {
      Object value = path.in(reading);
      if (value == null) {
        throw new BadInputException(line, "it has no " + quote(path.toString()) + " for --time");
      }
      timeText.append(timeText.isEmpty() ? "" : " ");
      timeText.append(
          value instanceof Double number ? BigDecimal.valueOf(number).toPlainString() : value);
    }
    if (timeChars.length < timeText.length()) {
      timeChars = new char[timeText.length()];
    }
    timeText.getChars(0, timeText.length(), timeChars, 0);
    return results.time(line, timeChars, 0, timeText.length());
  }

  private void skipBroken(Tape text, JacksonException e, TokenStreamLocation at)
      throws IOException {
    long faultLine = linesBefore + at.getLineNr();
    long line = start == null ? faultLine : linesBefore + start.getLineNr();
    String cause =
        e.getOriginalMessage().startsWith("Unexpected end-of-input")
            ? "it is cut short"
            : "%sat column %d: %s"
                .formatted(
                    faultLine == line ? "" : "on line " + faultLine + ", ",
                    at.getColumnNr(),
                    e.getOriginalMessage().replaceAll(JACKSON_DETAIL, ""));
    BadInputException fault = new BadInputException(line, "the JSON is broken: " + cause);
    if (inArray && bareBracketLine != at.getLineNr()) {
      throw fault;
    }
    results.tolerate(fault);
    skipToNextObject(text, fault, line);
  }

  private void skipToNextObject(Tape text, BadInputException fault, long line) throws IOException {
    int indent = start == null ? 0 : start.getColumnNr() - 1;
    text.toLine(line, false);
    StringBuilder skipped = new StringBuilder(text.toLine(line + 1, true));
    while (!text.endsOrStartsWith('{', indent)) {
      if (skipped.length() > options.maxReadingBytes()) {
        results.reject(fault, skipped.toString());
        skipped.setLength(0);
      }
      skipped.append('\n').append(text.toLine(text.line() + 1, true));
    }
    results.reject(fault, skipped.toString().stripTrailing());
  }
}

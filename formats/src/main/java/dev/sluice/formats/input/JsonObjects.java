package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import dev.sluice.formats.input.JsonNames.Name;
import dev.sluice.readings.Values;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads one JSON object at a time into {@link Fields}. */
final class JsonObjects extends JsonTree {

  private final InputOptions options;
  private final Results results;
  private final Absences absences;
  private final JsonNames names;

  private final Numeral numeral = new Numeral();
  private final boolean special;
  private final Fields reading = new Fields();

  private final Set<String> unmet;

  private @Nullable Tape tape;
  private long line;
  private long weight;

  JsonObjects(InputOptions options, List<FieldPath> timePaths, Results results) {
    this.options = options;
    names = new JsonNames(timePaths);
    this.results = results;
    absences = new Absences(options.types().absent());
    unmet = new LinkedHashSet<>(options.types().text());
    unmet.addAll(options.types().number());
    special = absences.anyNamed() || !unmet.isEmpty();
  }

  /** Returns the names given for text or numbers that no object has had. */
  List<String> unmet() {
    return List.copyOf(unmet);
  }

  /**
   * Reads the object that the parser has just entered. The result holds until the next call.
   *
   * @param surveying whether to check it only, and leave out the values that are not its time
   */
  Fields read(JsonParser json, Tape text, long startLine, boolean surveying)
      throws BadInputException {
    tape = text;
    line = startLine;
    weight = Results.FIELD_OVERHEAD_BYTES;
    reading.clear();
    int fields = 0;
    for (Name field = names.next(json, null); field != null; field = names.next(json, field)) {
      Results.requireFields(line, ++fields);
      String name = field.text;
      if (special && surveying) {
        unmet.remove(name);
      }
      JsonToken token = json.nextToken();
      onText(name);
      onWeight(Results.FIELD_OVERHEAD_BYTES + name.length());
      if (surveying && token.isScalarValue() && !field.holdsTime && !(special && isNumber(name))) {
        skip(json, token, text);
      } else {
        addField(json, token, name);
      }
    }
    if (!surveying && reading.namesChanged()) {
      Set<String> seen = new HashSet<>();
      reading.names().stream().filter(name -> !seen.add(name)).forEach(this::onRepeat);
    }
    return reading;
  }

  private void skip(JsonParser json, JsonToken token, Tape text) throws BadInputException {
    if (token == JsonToken.VALUE_STRING) {
      onWeight(json.getStringLength());
      if (text.damaged()) {
        string(json);
      }
    }
  }

  private void addField(JsonParser json, JsonToken token, String name) throws BadInputException {
    if (isAbsent(json, token)) {
      return;
    } else if (special && token.isScalarValue() && isText(name, token)) {
      reading.add(name, string(json));
    } else if (special && token == JsonToken.VALUE_STRING && isNumber(name)) {
      addQuotedNumber(name, string(json));
    } else {
      add(json, token, name, null, reading);
    }
  }

  private boolean isText(String name, JsonToken token) {
    return token != JsonToken.VALUE_NULL && options.types().text().contains(name);
  }

  private boolean isNumber(String name) {
    return options.types().number().contains(name);
  }

  private void addQuotedNumber(String name, String quoted) throws BadInputException {
    String text = quoted.strip();
    if (text.isEmpty() || Absences.isMark(text)) {
      return;
    }
    char[] chars = text.toCharArray();
    int from = Numeral.afterLeadingZeros(chars, 0, chars.length);
    DecimalMark mark = Objects.requireNonNullElse(options.table().decimal(), DecimalMark.POINT);
    if (!numeral.read(chars, from, chars.length, mark)) {
      throw Numeral.refuse(line, text, name);
    } else if (!absences.isNamed(numeral.doubleValue())) {
      reading.addNumber(name, numeral);
    }
  }

  @Override
  boolean isAbsent(JsonParser json, JsonToken token) {
    return special
        && token.isScalarValue()
        && (absences.isNamed(json.getString())
            || (token.isNumeric() && absences.isNamed(json.getDoubleValue())));
  }

  @Override
  void onNesting(int depth) throws BadInputException {
    if (depth == Values.MAX_DEPTH) {
      throw new BadInputException(line, "it nests deeper than " + Values.MAX_DEPTH + " levels");
    }
  }

  @Override
  void onTooLarge(String digits) {
    results.noticeOnce(
        "64 bits",
        "line %d: %s does not fit in 64 bits, so it and any more such are kept as text"
            .formatted(line, quote(digits)));
  }

  @Override
  void onText(String text) throws BadInputException {
    if (tape != null && tape.damaged() && text.indexOf(Encoding.UNREADABLE) >= 0) {
      throw Encoding.unreadable(line);
    }
  }

  @Override
  void onWeight(int bytes) throws BadInputException {
    weight += bytes;
    results.requireWeight(line, weight);
  }

  @Override
  void onRepeat(String name) {
    results.noticeOnce(
        "repeat",
        "line %d: %s comes twice in one object; there and in any more such, the last value is kept"
            .formatted(line, quote(name)));
  }
}

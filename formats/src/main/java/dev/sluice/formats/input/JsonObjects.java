package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import dev.sluice.formats.input.JsonNames.Name;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads one JSON object at a time into {@link Fields}. */
final class JsonObjects {
  private static final int VALUE_OVERHEAD_BYTES = (int) Values.weight(null);

  private final InputOptions options;
  private final Results results;
  private final Absences absences;
  private final JsonNames names;
  private final TextCache texts = new TextCache();
  private final Numeral numeral = new Numeral();
  private final boolean special;
  private final Fields reading = new Fields();

  private final Set<String> unmet;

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
      weigh(Results.FIELD_OVERHEAD_BYTES + check(name, text).length());
      if (surveying && token.isScalarValue() && !field.holdsTime && !(special && isNumber(name))) {
        skip(json, token, text);
      } else {
        add(json, token, name, text);
      }
    }
    if (!surveying && reading.namesChanged()) {
      Set<String> seen = new HashSet<>();
      reading.names().stream().filter(name -> !seen.add(name)).forEach(this::noteRepeat);
    }
    return reading;
  }

  private void skip(JsonParser json, JsonToken token, Tape text) throws BadInputException {
    if (token == JsonToken.VALUE_STRING) {
      weigh(json.getStringLength());
      if (text.damaged()) {
        string(json, text);
      }
    }
  }

  private void add(JsonParser json, JsonToken token, String name, Tape text)
      throws BadInputException {
    if (isAbsent(json, token)) {
      return;
    } else if (special && token.isScalarValue() && isText(name, token)) {
      reading.add(name, string(json, text));
    } else if (special && token == JsonToken.VALUE_STRING && isNumber(name)) {
      addQuotedNumber(name, string(json, text));
    } else if (token == JsonToken.VALUE_STRING) {
      reading.add(name, string(json, text));
    } else if (token == JsonToken.VALUE_NUMBER_INT && fitsLong(json)) {
      reading.addLong(name, json.getLongValue());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(json.getDoubleValue())) {
      reading.addDouble(name, json.getDoubleValue());
    } else {
      reading.add(name, value(json, token, text, 0));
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

  private boolean isAbsent(JsonParser json, JsonToken token) {
    return special
        && token.isScalarValue()
        && (absences.isNamed(json.getString())
            || (token.isNumeric() && absences.isNamed(json.getDoubleValue())));
  }

  private @Nullable Object value(JsonParser json, JsonToken token, Tape text, int depth)
      throws BadInputException {
    if (token.isStructStart() && depth == Values.MAX_DEPTH) {
      throw new BadInputException(line, "it nests deeper than " + Values.MAX_DEPTH + " levels");
    } else if (depth > 0) {
      weigh(VALUE_OVERHEAD_BYTES);
    }
    return switch (token) {
      case START_OBJECT -> map(json, text, depth + 1);
      case START_ARRAY -> list(json, text, depth + 1);
      case VALUE_STRING -> string(json, text);
      case VALUE_NUMBER_INT -> fitsLong(json) ? (Object) json.getLongValue() : digits(json);
      case VALUE_NUMBER_FLOAT -> decimal(json);
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      default -> null;
    };
  }

  private Object map(JsonParser json, Tape text, int depth) throws BadInputException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String name; (name = json.nextName()) != null; ) {
      weigh(VALUE_OVERHEAD_BYTES + check(name, text).length());
      JsonToken token = json.nextToken();
      if (isAbsent(json, token)) {
        continue;
      }
      int before = map.size();
      map.put(name, value(json, token, text, depth));
      if (map.size() == before) {
        noteRepeat(name);
      }
    }
    return Collections.unmodifiableMap(map);
  }

  private Object list(JsonParser json, Tape text, int depth) throws BadInputException {
    List<@Nullable Object> list = new ArrayList<>();
    for (JsonToken token; (token = json.nextToken()) != JsonToken.END_ARRAY; ) {
      list.add(value(json, isAbsent(json, token) ? JsonToken.VALUE_NULL : token, text, depth));
    }
    return Collections.unmodifiableList(list);
  }

  private String string(JsonParser json, Tape text) throws BadInputException {
    char[] chars = json.getStringCharacters();
    int from = json.getStringOffset();
    int length = json.getStringLength();
    weigh(length);
    return check(texts.get(chars, from, from + length), text);
  }

  /** NaN and Infinity, which Python writes, are null. */
  private @Nullable Object decimal(JsonParser json) {
    double number = json.getDoubleValue();
    if (Double.isFinite(number)) {
      return number;
    }
    return Absences.isMark(json.getString()) ? null : digits(json);
  }

  private String digits(JsonParser json) {
    results.noticeOnce(
        "64 bits",
        "line %d: %s does not fit in 64 bits, so it and any more such are kept as text"
            .formatted(line, quote(json.getString())));
    return json.getString();
  }

  private static boolean fitsLong(JsonParser json) {
    return json.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
  }

  private String check(String string, Tape text) throws BadInputException {
    if (text.damaged() && string.indexOf(Encoding.UNREADABLE) >= 0) {
      throw Encoding.unreadable(line);
    }
    return string;
  }

  private void weigh(int bytes) throws BadInputException {
    weight += bytes;
    results.requireWeight(line, weight);
  }

  private void noteRepeat(String name) {
    results.noticeOnce(
        "repeat",
        "line %d: %s comes twice in one object; there and in any more such, the last value is kept"
            .formatted(line, quote(name)));
  }
}

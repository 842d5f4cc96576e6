package dev.sluice.formats.input;

import dev.sluice.readings.FieldFilter;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Turns JSON into {@link Values}, alike for files and for payloads. NaN and Infinity, which Python
 * writes, are null. A number that does not fit in 64 bits is its text. Of a repeated key, the last
 * value stands. A subclass may watch, and refuse, what is read.
 */
class JsonTree {
  private static final int VALUE_OVERHEAD_BYTES = (int) Values.weight(null);

  private final TextCache texts = new TextCache();

  /** Returns whether the token at hand stands for no value. */
  boolean isAbsent(JsonParser json, JsonToken token) {
    return false;
  }

  /** A list or an object opens, inside so many others of its field. */
  void onNesting(int depth) throws BadInputException {}

  /** The value has grown by about so much. */
  void onWeight(int bytes) throws BadInputException {}

  /** A name or a string has been read. */
  void onText(String text) throws BadInputException {}

  /** An object has this name twice. */
  void onRepeat(String name) {}

  /** A number is kept as this text. */
  void onTooLarge(String digits) {}

  /** Adds the value that starts at a token to a reading, with no object for a number. */
  final void add(
      JsonParser json, JsonToken token, String name, @Nullable FieldFilter members, Fields reading)
      throws BadInputException {
    if (token == JsonToken.VALUE_NUMBER_INT && fitsLong(json)) {
      reading.addLong(name, json.getLongValue());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(json.getDoubleValue())) {
      reading.addDouble(name, json.getDoubleValue());
    } else {
      reading.add(
          name, token == JsonToken.VALUE_STRING ? string(json) : value(json, token, members, 0));
    }
  }

  /** Reads the value that starts at a token: all of it, or only some members. */
  final @Nullable Object value(
      JsonParser json, JsonToken token, @Nullable FieldFilter members, int depth)
      throws BadInputException {
    if (token.isStructStart()) {
      onNesting(depth);
    }
    if (depth > 0) {
      onWeight(VALUE_OVERHEAD_BYTES);
    }
    return switch (token) {
      case START_OBJECT -> map(json, members, depth + 1);
      case START_ARRAY -> list(json, members, depth + 1);
      case VALUE_STRING -> string(json);
      case VALUE_NUMBER_INT -> fitsLong(json) ? (Object) json.getLongValue() : digits(json);
      case VALUE_NUMBER_FLOAT -> decimal(json);
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      default -> null;
    };
  }

  /** Returns the text of the token at hand. */
  final String string(JsonParser json) throws BadInputException {
    char[] chars = json.getStringCharacters();
    int from = json.getStringOffset();
    int length = json.getStringLength();
    onWeight(length);
    String text = texts.get(chars, from, from + length);
    onText(text);
    return text;
  }

  private Object map(JsonParser json, @Nullable FieldFilter members, int depth)
      throws BadInputException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String name; (name = json.nextName()) != null; ) {
      onText(name);
      onWeight(VALUE_OVERHEAD_BYTES + name.length());
      JsonToken token = json.nextToken();
      if (isAbsent(json, token) || (members != null && !members.wants(name))) {
        json.skipChildren();
        continue;
      }
      int before = map.size();
      map.put(name, value(json, token, members == null ? null : members.inside(name), depth));
      if (map.size() == before) {
        onRepeat(name);
      }
    }
    return Collections.unmodifiableMap(map);
  }

  private Object list(JsonParser json, @Nullable FieldFilter members, int depth)
      throws BadInputException {
    List<@Nullable Object> list = new ArrayList<>();
    for (JsonToken token; (token = json.nextToken()) != JsonToken.END_ARRAY; ) {
      list.add(value(json, isAbsent(json, token) ? JsonToken.VALUE_NULL : token, members, depth));
    }
    return Collections.unmodifiableList(list);
  }

  private @Nullable Object decimal(JsonParser json) {
    double number = json.getDoubleValue();
    if (Double.isFinite(number)) {
      return number;
    }
    return Absences.isMark(json.getString()) ? null : digits(json);
  }

  private String digits(JsonParser json) {
    onTooLarge(json.getString());
    return json.getString();
  }

  private static boolean fitsLong(JsonParser json) {
    return json.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
  }
}

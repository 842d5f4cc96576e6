package dev.sluice.broker.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Named values, from a URL, a form or a JSON object. Whatever is wrong with them throws a {@link
 * Problem}. An unknown name is wrong too, since a misspelt option would change the answer.
 */
public final class Parameters {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int MAX_VALUES = 1000;

  private final Map<String, List<String>> values = new TreeMap<>();
  private final Set<String> numbers = new HashSet<>();

  private Parameters() {}

  /** Reads {@code a=1&b=2}. */
  public static Parameters ofForm(String form) {
    Parameters parameters = new Parameters();
    try {
      new QueryStringDecoder(form, UTF_8, false, MAX_VALUES + 1, true)
          .parameters()
          .forEach((name, given) -> parameters.values.put(name, new ArrayList<>(given)));
    } catch (IllegalArgumentException e) {
      throw Problem.badRequest("a parameter has a broken escape; write a percent sign as %25");
    }
    requireFew(parameters.values.values().stream().mapToInt(List::size).sum());
    return parameters;
  }

  /**
   * Reads one object. An array repeats its name, and null leaves it out.
   *
   * @param verbatim the name, if any, whose array or object is kept as its JSON text
   */
  public static Parameters ofJson(byte[] text, @Nullable String verbatim) {
    Parameters parameters = new Parameters();
    try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), text)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw Problem.badRequest("expected a JSON object, in braces");
      } else if (json.currentLocation().getByteOffset() < 0) {
        // Jackson reads UTF-16 too, but then counts no bytes.
        throw Problem.badRequest("the JSON is not UTF-8; encode it so");
      }
      for (String name; (name = json.nextName()) != null; ) {
        JsonToken token = json.nextToken();
        if (token.isStructStart() && name.equals(verbatim)) {
          int from = (int) json.currentTokenLocation().getByteOffset();
          int to = (int) json.skipChildren().currentLocation().getByteOffset();
          parameters.add(name, new String(text, from, to - from, UTF_8));
        } else if (token == JsonToken.START_ARRAY) {
          while (json.nextToken() != JsonToken.END_ARRAY) {
            parameters.add(name, json);
          }
        } else {
          parameters.add(name, json);
        }
      }
      if (json.nextToken() != null) {
        throw Problem.badRequest("expected one JSON object, but more follows it");
      }
    } catch (JacksonException e) {
      Problem broken = Problem.badRequest("the JSON is broken");
      throw e.getLocation() == null
          ? broken
          : Problem.badRequest(
              "the JSON is broken at line %d, column %d"
                  .formatted(e.getLocation().getLineNr(), e.getLocation().getColumnNr()));
    }
    return parameters;
  }

  private void add(String name, JsonParser json) {
    if (json.currentToken().isStructStart()) {
      throw Problem.badRequest("'" + name + "' takes text, or a list of texts");
    } else if (json.currentToken() == JsonToken.VALUE_NUMBER_INT) {
      numbers.add(name);
    }
    if (json.currentToken() != JsonToken.VALUE_NULL) {
      add(name, json.getString());
    }
  }

  /** Adds a value, and returns these parameters. */
  public Parameters add(String name, String value) {
    List<String> given = values.computeIfAbsent(name, unused -> new ArrayList<>());
    given.add(value);
    requireFew(values.size() + given.size());
    return this;
  }

  /** Adds all of another's values, and returns these parameters. */
  public Parameters addAll(Parameters more) {
    more.values.forEach((name, given) -> given.forEach(value -> add(name, value)));
    return this;
  }

  private static void requireFew(int count) {
    if (count > MAX_VALUES) {
      throw Problem.badRequest("there are more than the limit of " + MAX_VALUES + " parameters");
    }
  }

  /** Refuses any other name, and returns these parameters. */
  public Parameters allow(List<String> names) {
    for (String name : values.keySet()) {
      if (!names.contains(name)) {
        String known = names.isEmpty() ? "this takes none" : "try " + String.join(", ", names);
        throw Problem.badRequest("there is no parameter '" + name + "'; " + known);
      }
    }
    return this;
  }

  /** Returns the values of a name that may be repeated. */
  public List<String> all(String name) {
    return List.copyOf(values.getOrDefault(name, List.of()));
  }

  /** Returns a name's one value, or null if it has none. */
  public @Nullable String get(String name) {
    List<String> given = values.getOrDefault(name, List.of());
    if (given.size() > 1) {
      throw Problem.badRequest("'" + name + "' is given twice");
    }
    return given.isEmpty() ? null : given.get(0);
  }

  /** Returns a name's one value. */
  public String require(String name) {
    String value = get(name);
    if (value == null) {
      throw Problem.badRequest("'" + name + "' is missing");
    }
    return value;
  }

  /** Returns whether a name was given as a whole number of JSON, and not as text. */
  public boolean isNumber(String name) {
    return numbers.contains(name);
  }

  /** Returns whether a name is given as true, or with no value. */
  public boolean isSet(String name) {
    String value = requireNonNullElse(get(name), "false");
    if (!Set.of("true", "false", "").contains(value)) {
      throw Problem.badRequest("'" + name + "' takes true or false");
    }
    return !value.equals("false");
  }

  /** Returns a name's whole number, or null if it has none. */
  public @Nullable Integer number(String name) {
    String value = get(name);
    if (value != null && !value.matches("\\d{1,9}")) {
      throw Problem.badRequest("'" + name + "' takes a whole number");
    }
    return value == null ? null : Integer.valueOf(value);
  }

  /** Returns the constant that a name's value spells in any case, or null if it has none. */
  public <E extends Enum<E>> @Nullable E choice(String name, E[] choices) {
    String value = get(name);
    if (value == null) {
      return null;
    }
    List<String> names = Stream.of(choices).map(c -> c.name().toLowerCase(Locale.ROOT)).toList();
    int index = names.indexOf(value.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw Problem.badRequest("'" + name + "' takes " + String.join(" or ", names));
    }
    return choices[index];
  }
}

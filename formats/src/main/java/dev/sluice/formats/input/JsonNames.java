package dev.sluice.formats.input;

import dev.sluice.readings.FieldFilter;
import dev.sluice.readings.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.SerializedString;

/**
 * Reads the top-level names of JSON objects. Each name remembers the one that last followed it,
 * since the parser confirms a good guess much faster than it looks a name up.
 */
final class JsonNames {
  /** Past this many names, all are forgotten. Those of the widest reading fit. */
  private static final int MAX_NAMES = Reading.MAX_FIELDS;

  /** And so they are past this many characters in all. */
  private static final int MAX_CHARS = 1 << 20;

  private static final int MAX_KEPT_CHARS = 256;

  /** A field's name, and whether the time may lie in it. */
  static final class Name {
    final String text;
    final boolean holdsTime;
    private final SerializedString quoted;
    private @Nullable Name follower;
    private @Nullable FieldFilter lastFilter;
    private boolean wanted;

    private Name(String text, boolean holdsTime) {
      this.text = text;
      this.holdsTime = holdsTime;
      quoted = new SerializedString(text);
    }

    /** Returns a filter's answer for this name, which is remembered until another is asked. */
    @SuppressWarnings("ReferenceEquality")
    boolean isWantedBy(FieldFilter filter) {
      if (filter != lastFilter) {
        lastFilter = filter;
        wanted = filter.wants(text);
      }
      return wanted;
    }
  }

  private final List<FieldPath> timePaths;
  private final Map<String, Name> known = new HashMap<>();
  private final Name start = new Name("", false);
  private int knownChars;

  JsonNames(List<FieldPath> timePaths) {
    this.timePaths = timePaths;
  }

  /** Returns the name after another, or after the opening brace; null at the object's end. */
  @Nullable Name next(JsonParser json, @Nullable Name previous) {
    Name before = previous == null ? start : previous;
    Name guess = before.follower;
    if (guess == null) {
      json.nextToken();
    } else if (json.nextName(guess.quoted)) {
      return guess;
    }
    if (json.currentToken() != JsonToken.PROPERTY_NAME) {
      return null;
    }
    String text = json.currentName();
    if (text.length() > MAX_KEPT_CHARS) {
      return create(text);
    } else if (known.size() > MAX_NAMES || knownChars > MAX_CHARS) {
      known.clear();
      knownChars = 0;
      start.follower = null;
    }
    Name name = known.computeIfAbsent(text, this::keep);
    before.follower = name;
    return name;
  }

  private Name keep(String text) {
    knownChars += text.length();
    return create(text);
  }

  private Name create(String text) {
    return new Name(text, timePaths.stream().anyMatch(path -> path.mayStartAt(text)));
  }
}

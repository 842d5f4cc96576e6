package dev.sluice.formats.input;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A field's name, or else a way into a nested one, such as {@code rx[1]."gw.time"}. */
final class FieldPath {
  private static final Pattern STEP =
      Pattern.compile("\\G(?:(?:^|\\.)(?:\"([^\"]*)\"|([^.\\[\"]+))|\\[([1-9]\\d{0,8})])");

  private final String text;

  // Names, and indexes from 0. Empty if the text is no path.
  private final List<Object> steps = new ArrayList<>();

  FieldPath(String text) {
    this.text = text;
    Matcher step = STEP.matcher(text);
    int end = 0;
    for (; step.find(); end = step.end()) {
      String name = step.group(1) != null ? step.group(1) : step.group(2);
      steps.add(name != null ? name : (Object) (Integer.parseInt(step.group(3)) - 1));
    }
    if (end < text.length()) {
      steps.clear();
    }
  }

  /** Returns whether a top-level field could be, or hold, what this names. */
  boolean mayStartAt(String field) {
    return field.equalsIgnoreCase(text)
        || (!steps.isEmpty()
            && steps.get(0) instanceof String first
            && field.equalsIgnoreCase(first));
  }

  /** Returns the value in a reading, or null if it has none. */
  @Nullable Object in(Fields reading) {
    String whole = Names.find(reading.names(), text);
    if (whole != null) {
      return reading.get(whole);
    }
    String first = steps.isEmpty() ? null : Names.find(reading.names(), steps.get(0).toString());
    Object value = first == null ? null : reading.get(first);
    for (int i = 1; i < steps.size(); i++) {
      value = step(value, steps.get(i));
    }
    return value;
  }

  @Override
  public String toString() {
    return text;
  }

  private static @Nullable Object step(@Nullable Object value, Object step) {
    if (value instanceof List<?> items && step instanceof Integer index) {
      return index < items.size() ? items.get(index) : null;
    } else if (value instanceof Map<?, ?> fields && step instanceof String name) {
      return fields.get(Names.find(fields.keySet(), name));
    }
    return null;
  }
}

package dev.sluice.formats.input;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names of fields. */
final class Names {
  private static final int MAX_LISTED = 30;

  private Names() {}

  /** Names a blank one {@code column_3}, and a second {@code temp} {@code temp_2}. */
  static List<String> distinct(List<String> written) {
    Set<String> taken = new HashSet<>(written);
    Map<String, Integer> uses = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (String name : written) {
      String stem = name.isEmpty() ? "column_" + (names.size() + 1) : name;
      String chosen = stem;
      if (name.isEmpty() || uses.putIfAbsent(name, 1) != null) {
        while (!taken.add(chosen)) {
          chosen = stem + "_" + uses.compute(stem, (unused, n) -> n == null ? 2 : n + 1);
        }
      }
      names.add(chosen);
    }
    return names;
  }

  /** Returns the name spelled exactly so, else the only one that differs just in case. */
  static @Nullable String find(Collection<?> names, String wanted) {
    if (names.contains(wanted)) {
      return wanted;
    }
    List<String> alike =
        names.stream().map(String::valueOf).filter(wanted::equalsIgnoreCase).toList();
    return alike.size() == 1 ? alike.get(0) : null;
  }

  /** Returns names as a message lists them. */
  static String list(List<String> names) {
    List<String> shown = names.stream().limit(MAX_LISTED).map(BadInputException::quote).toList();
    return String.join(", ", shown) + (names.size() > MAX_LISTED ? ", ..." : "");
  }
}

package dev.sluice.readings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says which fields of a reading, or members of an object, are wanted. */
public interface FieldFilter {
  /** Returns whether any of the field so spelled is wanted. */
  boolean wants(String name);

  /**
   * Returns which members of a wanted field are, or null if all of it is. In a list, that holds for
   * each element.
   */
  default @Nullable FieldFilter inside(String name) {
    return null;
  }

  /** Returns one of the {@link Values} without the members that are not wanted. */
  default @Nullable Object prune(@Nullable Object value) {
    if (value instanceof List<?> list) {
      List<@Nullable Object> pruned = new ArrayList<>(list.size());
      list.forEach(element -> pruned.add(prune(element)));
      return Collections.unmodifiableList(pruned);
    } else if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> pruned = new LinkedHashMap<>(4);
      for (Map.Entry<?, ?> member : map.entrySet()) {
        String name = (String) member.getKey();
        if (wants(name)) {
          FieldFilter inner = inside(name);
          pruned.put(name, inner == null ? member.getValue() : inner.prune(member.getValue()));
        }
      }
      return Collections.unmodifiableMap(pruned);
    }
    return value;
  }
}

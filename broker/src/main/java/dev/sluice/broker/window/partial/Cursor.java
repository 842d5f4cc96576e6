package dev.sluice.broker.window.partial;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Goes through groups in their order. They are not copies: the caller must not change them. */
public interface Cursor {
  /** Returns the next group without passing it, or null at the end. */
  @Nullable Group peek() throws IOException;

  /** Passes the group that {@link #peek} has returned. */
  void advance() throws IOException;

  /** Takes groups until they weigh this much, or there are no more. */
  default List<Group> take(long bytes) throws IOException {
    List<Group> groups = new ArrayList<>();
    long weight = 0;
    for (Group group = peek(); group != null && weight < bytes; group = peek()) {
      groups.add(group);
      weight += group.weight();
      advance();
    }
    return groups;
  }
}

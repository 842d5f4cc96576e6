package dev.sluice.broker.window.partial;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Several cursors as one, in which equal groups are summed. */
final class Merge implements Cursor {
  private record Head(Group group, Cursor rest) {}

  private final Layout layout;
  private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::group));
  private @Nullable Group next;

  Merge(Layout layout, List<Cursor> cursors) throws IOException {
    this.layout = layout;
    for (Cursor cursor : cursors) {
      enter(cursor);
    }
    advance();
  }

  @Override
  public @Nullable Group peek() {
    return next;
  }

  @Override
  public void advance() throws IOException {
    Group sum = null;
    while (!heads.isEmpty() && (sum == null || heads.element().group.equals(sum))) {
      Head head = heads.remove();
      sum = sum == null ? head.group : layout.sum(sum, head.group);
      head.rest.advance();
      enter(head.rest);
    }
    next = sum;
  }

  private void enter(Cursor cursor) throws IOException {
    Group group = cursor.peek();
    if (group != null) {
      heads.add(new Head(group, cursor));
    }
  }
}

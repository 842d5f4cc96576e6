package dev.sluice.predicate.query;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the window of a row begins or ends. */
public enum WindowEdge implements Expr {
  START("@window_start"),
  END("@window_end");

  private final String field;

  WindowEdge(String field) {
    this.field = field;
  }

  static @Nullable WindowEdge named(String name) {
    return START.field.equalsIgnoreCase(name)
        ? START
        : END.field.equalsIgnoreCase(name) ? END : null;
  }

  /** Returns its name in queries and in rows. */
  public String field() {
    return field;
  }

  @Override
  public List<Expr> children() {
    return List.of();
  }
}

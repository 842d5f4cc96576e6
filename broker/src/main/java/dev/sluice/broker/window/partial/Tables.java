package dev.sluice.broker.window.partial;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The tables of one strand, so that all can be freed together, wherever each was in hand. */
public final class Tables {
  final Layout layout;
  final Room room;
  final Set<Table> filled = new LinkedHashSet<>();

  /** Starts with none. */
  public Tables(Layout layout, Room room) {
    this.layout = layout;
    this.room = room;
  }

  /** Returns an empty table. Unlike all else here, this may be called on the loop. */
  public Table newTable() {
    return new Table(this);
  }

  /** Empties every table. */
  public void clear() {
    List.copyOf(filled).forEach(Table::clear);
  }
}

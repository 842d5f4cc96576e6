package dev.sluice.broker.sharing;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.CoverChange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A cover's changes as they cross a link. Terms travel as SQL. */
final class CoverChanges {
  private CoverChanges() {}

  static CoverChange toWire(Change change) {
    CoverChange.Builder wire = CoverChange.newBuilder().addAllRemoved(change.removed());
    change.added().forEach(term -> wire.addAdded(term.sql()));
    FieldSet fields = change.fields();
    if (fields != null) {
      wire.setFields(FieldLists.toWire(fields));
    }
    return wire.build();
  }

  /** Reads a change. A term of a later version's language is reported, and taken to hold always. */
  static Change fromWire(CoverChange wire, Consumer<String> onUnreadable) {
    List<Term> added = new ArrayList<>();
    for (String sql : wire.getAddedList()) {
      try {
        added.add(Term.parse(sql));
      } catch (QueryException e) {
        added.add(Term.ALL);
        onUnreadable.accept(sql);
      }
    }

    return new Change(
        added,
        wire.getRemovedList(),
        wire.hasFields() ? FieldLists.fromWire(wire.getFields()) : null);
  }
}

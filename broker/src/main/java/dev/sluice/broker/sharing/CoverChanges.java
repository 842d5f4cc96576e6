package dev.sluice.broker.sharing;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.cover.Change;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.CoverChange;
import dev.sluice.proto.wire.FieldList;

/** A cover's changes as they cross a link. Terms travel as SQL. */
final class CoverChanges {
  private CoverChanges() {}

  static CoverChange toWire(Change change) {
    CoverChange.Builder wire = CoverChange.newBuilder().addAllRemoved(change.removed());
    change.added().forEach(term -> wire.addAdded(term.sql()));
    FieldSet fields = change.fields();
    if (fields != null) {
      wire.setFields(
          FieldList.newBuilder()
              .setAll(fields.isAll())
              .addAllNames(fields.names())
              .setTime(fields.time()));
    }
    return wire.build();
  }

  static Change fromWire(CoverChange wire) {
    FieldList fields = wire.getFields();
    return new Change(
        wire.getAddedList().stream().map(Term::parse).toList(),
        wire.getRemovedList(),
        wire.hasFields()
            ? FieldSet.of(fields.getAll(), fields.getNamesList(), fields.getTime())
            : null);
  }
}

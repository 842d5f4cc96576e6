package dev.sluice.broker.sharing;

import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.FieldList;
import java.util.Map;
import java.util.TreeMap;

/** Sets of fields as they cross a link. */
public final class FieldLists {
  private FieldLists() {}

  public static FieldList toWire(FieldSet fields) {
    FieldList.Builder wire =
        FieldList.newBuilder().setAll(fields.isAll()).addAllNames(fields.names());
    fields.parts().forEach((name, members) -> wire.putParts(name, toWire(members)));
    return wire.setTime(fields.time()).build();
  }

  public static FieldSet fromWire(FieldList wire) {
    return FieldSet.of(
        wire.getAll(), wire.getNamesList(), parts(wire.getPartsMap()), wire.getTime());
  }

  /** Reads what {@link FieldSet#parts} gave. */
  public static Map<String, FieldSet> parts(Map<String, FieldList> wire) {
    Map<String, FieldSet> parts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    wire.forEach((name, members) -> parts.put(name, fromWire(members)));
    return parts;
  }
}

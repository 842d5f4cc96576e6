package dev.sluice.proto;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The field names that have crossed a connection in one direction. The writer says which slot each
 * new name takes, so it may forget them all at any time without telling the reader.
 */
final class Names {
  static final int MAX_SLOTS = 4096;
  static final int MAX_KEPT_CHARS = 256;

  // A reference is this, or 2 * slot + 1 before a new name, or 2 * slot + 2 for a known one.
  private static final int NOT_KEPT = 0;

  /** A full table is kept for a while, or readings with more names than it would never find one. */
  private static final int MAX_MISSES_WHILE_FULL = 8 * MAX_SLOTS;

  private Names() {}

  /** The sending end. */
  static final class Writer {
    private final Map<String, Integer> slotByName = new HashMap<>();
    private int missesWhileFull;

    void write(Output out, String name) {
      Integer slot = slotByName.get(name);
      if (slot != null) {
        out.writeVarint(2L * slot + 2);
        return;
      }
      if (slotByName.size() == MAX_SLOTS && ++missesWhileFull > MAX_MISSES_WHILE_FULL) {
        forget();
      }
      if (name.length() > MAX_KEPT_CHARS || slotByName.size() == MAX_SLOTS) {
        out.writeVarint(NOT_KEPT);
      } else {
        out.writeVarint(2L * slotByName.size() + 1);
        slotByName.put(name, slotByName.size());
      }
      Texts.writeOne(out, name);
    }

    void forget() {
      slotByName.clear();
      missesWhileFull = 0;
    }
  }

  /** The receiving end. */
  static final class Reader {
    private final List<String> slots = new ArrayList<>();

    String read(Input in) {
      int reference = in.readCount(2 * MAX_SLOTS);
      if (reference == NOT_KEPT) {
        return Texts.readOne(in);
      }
      int slot = (reference - 1) / 2;
      if (reference % 2 == 0) {
        in.require(slot < slots.size(), "a name is used before it is sent");
        return slots.get(slot);
      }
      String sent = Texts.readOne(in);
      in.require(slot <= slots.size() && sent.length() <= MAX_KEPT_CHARS, "a name does not fit");
      // A program's literal then finds the field by identity.
      String name = sent.intern();
      if (slot == slots.size()) {
        slots.add(name);
      } else {
        slots.set(slot, name);
      }
      return name;
    }
  }
}

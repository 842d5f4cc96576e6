package dev.sluice.broker.catalog;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Memos;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.FieldsSeen;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Kind;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The top-level fields that this broker's origins have seen, and their kinds. A batch costs one
 * look-up for each column, and a write only if it brings something new.
 */
final class SeenFields {
  /** Past any of these, a field is not listed, and its stream's list is marked as cut short. */
  static final int MAX_FIELDS = 1024;

  private static final int MAX_NAME_CHARS = 256;
  private static final long MAX_BYTES = 8 << 20;

  private static final int FIELD_OVERHEAD_BYTES = 64;

  private static final class Seen {
    final Object2IntMap<String> kindMasks = new Object2IntLinkedOpenHashMap<>();
    boolean cutShort;
  }

  private final Log log;
  private final Function<String, Collection<Log.OriginState>> origins;
  private final Memos<FieldsSeen> memos;
  private final Map<String, Seen> byStream = new LinkedHashMap<>();
  private long bytes;

  SeenFields(Log log, Function<String, Collection<Log.OriginState>> origins) {
    this.log = log;
    this.origins = origins;
    memos = new Memos<>(log, "fields/", FieldsSeen.parser());
    memos.recall().forEach(this::recall);
  }

  private void recall(String stream, FieldsSeen stored) {
    Seen seen = new Seen();
    seen.cutShort = stored.getCutShort();
    for (FieldsSeen.Field field : stored.getFieldsList()) {
      add(seen, field.getName(), field.getKindsList().stream().mapToInt(SeenFields::mask).sum());
    }
    byStream.put(stream, seen);
  }

  /** Notes a batch's fields. Called before the batch is appended, they are durable when it is. */
  void note(String stream, Batch batch) {
    boolean changed = !byStream.containsKey(stream);
    Seen seen = byStream.computeIfAbsent(stream, absent -> new Seen());
    for (int i = 0; i < batch.width(); i++) {
      int kinds = batch.column(i).kindMask() & ~Kind.ABSENT.bit();
      // An origin of raw payloads may say that it is one before it has shown any.
      boolean announces = batch.size() == 0 && !seen.kindMasks.containsKey(batch.name(i));
      if ((kinds & ~seen.kindMasks.getInt(batch.name(i))) != 0 || announces) {
        changed |= add(seen, batch.name(i), kinds);
      }
    }
    if (changed) {
      memos.put(stream, of(stream));
    }
  }

  private boolean add(Seen seen, String name, int kinds) {
    if (!seen.kindMasks.containsKey(name)) {
      if (!hasRoom(seen.kindMasks, name) || bytes + weight(name) > MAX_BYTES) {
        boolean news = !seen.cutShort;
        seen.cutShort = true;
        return news;
      }
      bytes += weight(name);
    }
    seen.kindMasks.put(name, seen.kindMasks.getInt(name) | kinds);
    return true;
  }

  static boolean hasRoom(Object2IntMap<String> kindMasks, String newName) {
    return kindMasks.size() < MAX_FIELDS && newName.length() <= MAX_NAME_CHARS;
  }

  /** Forgets a stream whose readings have all been dropped. */
  void clear(String stream) {
    Seen seen = byStream.remove(stream);
    if (seen != null) {
      bytes -= seen.kindMasks.keySet().stream().mapToLong(SeenFields::weight).sum();
      memos.remove(stream);
    }
  }

  Set<String> streams() {
    return Collections.unmodifiableSet(byStream.keySet());
  }

  /** Finds the fields of a source. If those lie inside payloads, it looks at the latest. */
  void find(Source source, Consumer<FieldsSeen> done) {
    Seen seen = byStream.get(source.stream());

    if (seen == null || !seen.kindMasks.containsKey(Envelope.RAW)) {
      done.accept(of(source.stream()));
    } else {
      new FieldSample(log, origins.apply(source.stream()), source.topics(), done).proceed();
    }
  }

  private FieldsSeen of(String stream) {
    Seen seen = byStream.getOrDefault(stream, new Seen());
    return list(seen.kindMasks, seen.cutShort).build();
  }

  static FieldsSeen.Builder list(Object2IntMap<String> kindMasks, boolean cutShort) {
    FieldsSeen.Builder fields = FieldsSeen.newBuilder().setCutShort(cutShort);
    for (Object2IntMap.Entry<String> each : kindMasks.object2IntEntrySet()) {
      fields
          .addFieldsBuilder()
          .setName(each.getKey())
          .addAllKinds(
              Arrays.stream(FieldsSeen.Kind.values())
                  .filter(kind -> (mask(kind) & each.getIntValue()) != 0)
                  .toList());
    }
    return fields;
  }

  private static int mask(FieldsSeen.Kind kind) {
    return switch (kind) {
      case NULL -> Kind.NULL.bit();
      case BOOLEAN -> Kind.BOOLEAN.bit();
      case NUMBER -> Kind.INTEGER.bit() | Kind.DOUBLE.bit();
      case TIME -> Kind.TIME.bit();
      case TEXT -> Kind.TEXT.bit();
      case BYTES -> Kind.BYTES.bit();
      case NESTED -> Kind.NESTED.bit();
      case UNRECOGNIZED -> 0;
    };
  }

  private static long weight(String name) {
    return FIELD_OVERHEAD_BYTES + 2L * name.length();
  }
}

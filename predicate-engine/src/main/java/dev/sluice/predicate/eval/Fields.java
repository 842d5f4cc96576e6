package dev.sluice.predicate.eval;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what paths name in one batch. A name means the field spelled exactly so, else the only one
 * that differs just in case. That is decided in each reading, from its own fields, so that an
 * answer never depends on which readings share a batch.
 */
final class Fields {
  /** Past this many searches of all the names, sorting them pays. */
  private static final int MAX_SCANS = 16;

  private final Batch batch;
  private final Map<String, Fields> sides;
  private @Nullable Map<Path, Column> resolved;
  private @Nullable Column absent;
  private @Nullable Map<String, List<String>> spellings;
  private int scans;

  Fields(Batch batch) {
    this(batch, Map.of());
  }

  /** Finds a path that has an alias in that side's batch instead. */
  Fields(Batch batch, Map<String, Fields> sides) {
    this.batch = batch;
    this.sides = sides;
  }

  Column column(Path path) {
    if (path.isTopLevel() && path.meta() == null) {
      Column exact = batch.column(path.field());
      if (exact != null && (exact.kindMask() & Kind.ABSENT.bit()) == 0) {
        return exact;
      }
    }
    if (resolved == null) {
      resolved = new HashMap<>();
    }
    Column column = resolved.get(path);
    if (column == null) {
      column = resolve(path);
      resolved.put(path, column);
    }
    return column;
  }

  private Column resolve(Path path) {
    Fields side = path.alias() == null ? null : sides.get(path.alias());
    if (side != null) {
      return side.column(path.on(null));
    }
    Meta meta = path.meta();
    if (meta != null) {
      return orAbsent(batch.meta(meta));
    }
    if (path.isTopLevel()) {
      return field(path.field());
    }
    return path.root().equals(Path.TOPIC) && path.steps().get(0) instanceof Path.Element level
        ? levels(column(Path.TOPIC), level.position())
        : inside(column(path.root()), path);
  }

  /** Cuts one level out of each distinct topic, and lets the rows share them. */
  private Column levels(Column topics, int position) {
    ColumnBuilder levels = new ColumnBuilder(batch.size());
    // For each topic: 0 until known; then -1 if it lacks the level, else the level's word plus one.
    int[] known = new int[topics.objects().length];
    for (int row = 0; row < batch.size(); row++) {
      if (topics.kind(row) == Kind.TEXT) {
        int entry = (int) topics.words()[row];
        if (known[entry] == 0) {
          String level = TopicFilter.level((String) topics.objects()[entry], position);
          known[entry] = level == null ? -1 : levels.wordOf(level) + 1;
        }
        if (known[entry] > 0) {
          levels.setWord(row, Kind.TEXT, known[entry] - 1L);
        }
      }
    }
    return levels.build(batch.size());
  }

  private Column field(String name) {
    Column exact = batch.column(name);
    List<Column> variants = new ArrayList<>();
    for (String spelling : spellings(name)) {
      if (!spelling.equals(name)) {
        variants.add(orAbsent(batch.column(spelling)));
      }
    }
    if (variants.isEmpty() || (exact == null && variants.size() == 1)) {
      return variants.isEmpty() ? orAbsent(exact) : variants.get(0);
    }
    ColumnBuilder merged = new ColumnBuilder(batch.size());
    for (int row = 0; row < batch.size(); row++) {
      Column from = exact != null && exact.kind(row) != Kind.ABSENT ? exact : sole(variants, row);
      if (from != null) {
        merged.copy(row, from, row);
      }
    }
    return merged.build(batch.size());
  }

  /** Returns the batch's names that equal this one in all but case. */
  private List<String> spellings(String name) {
    if (++scans <= MAX_SCANS) {
      return names().filter(name::equalsIgnoreCase).toList();
    } else if (spellings == null) {
      spellings =
          names()
              .collect(
                  groupingBy(
                      each -> each, () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER), toList()));
    }
    return spellings.getOrDefault(name, List.of());
  }

  private Stream<String> names() {
    return IntStream.range(0, batch.width()).mapToObj(batch::name);
  }

  private static @Nullable Column sole(List<Column> variants, int row) {
    Column found = null;
    for (int i = 0; i < variants.size(); i++) {
      if (variants.get(i).kind(row) != Kind.ABSENT) {
        if (found != null) {
          return null;
        }
        found = variants.get(i);
      }
    }
    return found;
  }

  private Column inside(Column outer, Path path) {
    if ((outer.kindMask() & Kind.NESTED.bit()) == 0) {
      return orAbsent(null);
    }
    ColumnBuilder inner = new ColumnBuilder(batch.size());
    for (int row = 0; row < batch.size(); row++) {
      Object value = outer.kind(row) == Kind.NESTED ? follow(outer.get(row), path, 0) : null;
      if (value != null) {
        inner.set(row, value);
      }
    }
    return inner.build(batch.size());
  }

  /** Takes a path's steps, from one on, into a value; null if they lead nowhere. */
  static @Nullable Object follow(@Nullable Object value, Path path, int firstStep) {
    Object at = value;
    for (int i = firstStep; i < path.steps().size(); i++) {
      at = step(at, path.steps().get(i));
    }
    return at;
  }

  static @Nullable Object step(@Nullable Object value, Path.Step step) {
    if (step instanceof Path.Member member && value instanceof Map<?, ?> map) {
      return member(map, member.name());
    } else if (step instanceof Path.Element element && value instanceof List<?> list) {
      return element.position() <= list.size() ? list.get(element.position() - 1) : null;
    }
    return null;
  }

  private static @Nullable Object member(Map<?, ?> map, String name) {
    Object found = map.get(name);
    if (found != null || map.containsKey(name)) {
      return found;
    }
    int variants = 0;
    for (Object key : map.keySet()) {
      if (name.equalsIgnoreCase((String) key)) {
        found = map.get(key);
        variants++;
      }
    }
    return variants == 1 ? found : null;
  }

  private Column orAbsent(@Nullable Column column) {
    if (column != null) {
      return column;
    } else if (absent == null) {
      absent = Column.absent(batch.size());
    }
    return absent;
  }
}

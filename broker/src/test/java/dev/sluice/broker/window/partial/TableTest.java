package dev.sluice.broker.window.partial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.predicate.query.Aggregate;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  private static final List<Aggregate> COUNT = List.of(Aggregate.COUNT_ALL);
  private static final Layout LAYOUT = new Layout(List.of(Path.of("k")), COUNT);

  private final Aggregator aggregator = new Aggregator(LAYOUT, 1000, 1);
  private final Map<List<Object>, Long> expected = new HashMap<>();

  @Test
  void shelvedPanesTakeFarLessMemoryAndNoDisk() throws IOException {
    Room room = new Room(Long.MAX_VALUE, new Scratch(MemoryStore::new));
    Table table = new Tables(LAYOUT, room).newTable();
    for (int pane = 0; pane < 5; pane++) {
      add(table, pane, 1000);
    }
    long before = room.usedBytes();
    table.shelve(Ranges.ALL);

    assertThat(room.usedBytes()).isPositive().isLessThan(before / 5);
    assertThat(table.diskBytes()).isZero();
    assertThat(counts(table.scan(0, 5).take(Long.MAX_VALUE))).isEqualTo(expected);
    table.clear();
    assertThat(room.usedBytes()).isZero();
  }

  /** Late panes make so many runs that some are merged, in memory or on disk. */
  @ParameterizedTest
  @ValueSource(longs = {1 << 20, Long.MAX_VALUE})
  void shelvingChangesNoGroup(long roomBytes) throws IOException {
    Room room = new Room(roomBytes, new Scratch(MemoryStore::new));
    Table table = new Tables(LAYOUT, room).newTable();
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      add(table, 60 - round, 2100);
      add(table, random.nextInt(70), 5);
      table.shelve(Ranges.ALL.before(65));
    }
    List<Group> scanned = table.scan(Ranges.FIRST, Ranges.NONE).take(Long.MAX_VALUE);
    Table.Lookup lookup = table.lookup();
    List<Group> found = new ArrayList<>();
    for (Group group : scanned) {
      found.add(lookup.get(group));
    }

    assertThat(counts(scanned).equals(expected)).isTrue();
    assertThat(counts(found).equals(expected)).isTrue();
    assertThat(table.diskBytes() > 0).isEqualTo(roomBytes < Long.MAX_VALUE);
    table.clear();
    assertThat(room.usedBytes()).isZero();
  }

  @Test
  void cellsWithOneWordButAnotherKindOrPaneAreOtherGroups() throws IOException {
    Table table = new Tables(LAYOUT, new Room(1 << 20, new Scratch(MemoryStore::new))).newTable();
    List<Reading> readings = new ArrayList<>();
    for (Object key : List.of("a", 0, false, 0.0, "a", 0)) {
      readings.add(Reading.of("k", key).at(Instant.EPOCH));
    }
    readings.add(Reading.of("k", "a").at(Instant.ofEpochSecond(1)));
    add(table, readings);

    assertThat(counts(table.scan(0, 2).take(Long.MAX_VALUE)))
        .isEqualTo(
            Map.of(
                List.of(0L, "a"), 2L,
                List.of(0L, 0L), 3L,
                List.of(0L, false), 1L,
                List.of(1L, "a"), 1L));
  }

  private void add(Table table, long pane, int keys) throws IOException {
    List<Reading> readings = new ArrayList<>();
    for (int key = 0; key < keys; key++) {
      readings.add(Reading.of("k", "pump-" + key).at(Instant.ofEpochSecond(pane)));
      expected.merge(List.of(pane, "pump-" + key), 1L, Long::sum);
    }
    add(table, readings);
  }

  private void add(Table table, List<Reading> readings) throws IOException {
    Column positions = Column.of(readings.size(), Kind.INTEGER, new long[readings.size()]);
    aggregator.add(Batch.of(readings).withPositions(positions), table);
  }

  private static Map<List<Object>, Object> counts(List<Group> groups) {
    List<Column> columns = LAYOUT.results(groups, COUNT);
    Map<List<Object>, Object> counts = new HashMap<>();
    for (int i = 0; i < groups.size(); i++) {
      counts.put(List.of(groups.get(i).pane(), columns.get(0).get(i)), columns.get(1).get(i));
    }
    return counts;
  }
}

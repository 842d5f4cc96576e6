package dev.sluice.readings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The oracle is a plain list of readings. */
class BatchTest {
  @Property(tries = 200, seed = "1")
  void aReusedBuilderGivesBackWhatItWasGiven(@ForAll long seed) {
    Random random = new Random(seed);
    BatchBuilder builder = new BatchBuilder();
    for (int round = 0; round < 3; round++) {
      List<Reading> readings = readings(random);
      readings.forEach(builder::add);
      Batch batch = builder.build();
      assertHolds(batch, readings);
      assertHolds(Batch.of(batch.readings()), readings);
    }
  }

  @Property(tries = 300, seed = "2")
  void gatherAndSlicePickRows(@ForAll long seed) {
    Random random = new Random(seed);
    List<Reading> readings = readings(random);
    Batch batch = Batch.of(readings);
    double share = random.nextDouble();
    int[] rows =
        IntStream.range(0, batch.size()).filter(r -> random.nextDouble() < share).toArray();
    assertHolds(
        batch.gather(rows, rows.length), IntStream.of(rows).mapToObj(readings::get).toList());

    int to = random.nextInt(batch.size() + 1);
    int from = random.nextInt(to + 1);
    assertHolds(batch.slice(from, to), readings.subList(from, to));
  }

  @Property(tries = 200, seed = "3")
  void concatLaysBatchesEndToEnd(@ForAll long seed) {
    Random random = new Random(seed);
    List<List<Reading>> parts =
        Stream.generate(() -> readings(random)).limit(random.nextInt(4)).toList();
    assertHolds(
        Batch.concat(parts.stream().map(Batch::of).toList()),
        parts.stream().flatMap(List::stream).toList());
  }

  @Property(tries = 100, seed = "4")
  void keepFieldsDropsTheOthersAndKeepsTimes(@ForAll long seed) {
    List<Reading> readings = readings(new Random(seed));
    List<Reading> expected = new ArrayList<>();
    for (Reading reading : readings) {
      Map<String, Object> fields = new HashMap<>(reading.asMap());
      fields.remove("f1");
      expected.add(reading.time().map(Reading.from(fields)::at).orElse(Reading.from(fields)));
    }
    assertHolds(Batch.of(readings).keepFields(name -> !name.equals("f1")), expected);
  }

  @Property(tries = 100, seed = "5")
  void aReadingWeighsWhatItsOwnBatchDoes(@ForAll long seed) {
    List<Reading> readings = readings(new Random(seed));
    Batch batch = Batch.of(readings);
    for (int row = 0; row < batch.size(); row++) {
      long alone = Batch.of(List.of(readings.get(row))).weight();
      assertThat(readings.get(row).weight()).isEqualTo(alone);
      assertThat(batch.reading(row).weight()).isEqualTo(alone);
    }
  }

  @Test
  void gatheredRowsWeighASharedTextOnceAndOtherRowsTextsNotAtAll() {
    String page = "x".repeat(100_000);
    Batch batch =
        Batch.of(
            IntStream.range(0, 300)
                .mapToObj(r -> Reading.of("t", r < 100 ? page : "#" + r))
                .toList());
    assertThat(batch.slice(0, 100).weight()).isBetween(100_000L, 102_000L);
    assertThat(batch.slice(100, 110).weight()).isLessThan(1000);
  }

  @Test
  void textsWhoseHashesCollideStayApartAsValuesAndAsNames() {
    List<String> texts = List.of("");
    for (int i = 0; i < 8; i++) {
      texts = texts.stream().flatMap(text -> Stream.of(text + "Aa", text + "BB")).toList();
    }
    List<Reading> readings = texts.stream().map(text -> Reading.of("t", text, text, 1)).toList();
    assertHolds(Batch.of(readings), readings);
  }

  @Test
  void aBuilderIsFullByRowsOrByBytes() {
    assertThat(rowsUntilFull(Reading.of("n", 1))).isEqualTo(BatchBuilder.FULL_ROWS);
    assertThat(rowsUntilFull(Reading.of("b", new byte[BatchBuilder.FULL_BYTES / 4]))).isEqualTo(4);
  }

  @Test
  void anOpenRowIsDropped() {
    BatchBuilder builder = new BatchBuilder();
    builder.add(Reading.of("a", 1));
    builder.field("a").setText(builder.size(), "half");
    builder.field("b").setLong(builder.size(), 2);
    Batch batch = builder.build();
    assertHolds(batch, List.of(Reading.of("a", 1)));
    assertThat(batch.width()).isEqualTo(1);
  }

  @Test
  void originAndIdComeFromTheProvenance() {
    Batch batch =
        Batch.of(List.of(Reading.of("a", 1), Reading.of("a", 2)))
            .withPositions(Column.of(2, Kind.INTEGER, new long[] {5, 9}));
    assertThat(batch.meta(Meta.ID)).isNull();
    Batch last = batch.withProvenance(new Site("oslo")).slice(1, 2);
    assertThat(last.meta(Meta.ORIGIN).get(0)).isEqualTo("oslo");
    assertThat(last.meta(Meta.ID).get(0)).isEqualTo("oslo/9");
  }

  @Test
  void aColumnOfAnotherSizeIsRefused() {
    assertThatThrownBy(() -> Batch.of(2, List.of("a"), List.of(Column.absent(3))))
        .hasMessage("a column of 3 for 2 rows");
  }

  private record Site(String originName) implements Provenance {
    @Override
    public String idAt(long position) {
      return originName + "/" + position;
    }
  }

  private static int rowsUntilFull(Reading reading) {
    BatchBuilder builder = new BatchBuilder();
    while (!builder.isFull()) {
      builder.add(reading);
    }
    return builder.size();
  }

  private static void assertHolds(Batch batch, List<Reading> readings) {
    assertThat(batch.readings()).isEqualTo(readings);
    assertThat(batch.readings().hashCode()).isEqualTo(readings.hashCode());
    assertThat(batch.readings().stream().map(Reading::time).toList())
        .isEqualTo(readings.stream().map(Reading::time).toList());
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      int mask =
          IntStream.range(0, batch.size())
              .map(r -> column.kind(r).bit())
              .reduce(0, (a, b) -> a | b);
      assertThat(column.kindMask()).isEqualTo(mask);
    }
  }

  private static List<Reading> readings(Random random) {
    int width = 1 + random.nextInt(20);
    int drift = 1 + random.nextInt(9);
    int timedTenths = 5 * random.nextInt(3);
    List<Reading> readings = new ArrayList<>();
    for (int left = random.nextInt(60); left > 0; left--) {
      Map<String, Object> fields = new LinkedHashMap<>();
      for (int i = 0; i < width; i++) {
        int field = random.nextInt(drift) == 0 ? i : random.nextInt(width);
        fields.put("f" + field, value(random, field + random.nextInt(drift)));
      }
      Reading reading = Reading.from(fields);
      boolean timed = random.nextInt(10) < timedTenths;
      readings.add(timed ? reading.at(Values.instant(random.nextLong())) : reading);
    }
    return readings;
  }

  private static Object value(Random random, int choice) {
    return switch (choice % 9) {
      case 0 -> "text" + random.nextInt(40);
      case 1 -> random.nextLong();
      case 2 -> random.nextInt(20) / 2.0;
      case 3 -> random.nextBoolean();
      case 4 -> Instant.ofEpochMilli(random.nextInt());
      case 5 -> new byte[] {(byte) random.nextInt()};
      case 6 -> List.of(random.nextInt(), new byte[] {1});
      case 7 -> Map.of("k", random.nextDouble());
      default -> null;
    };
  }
}

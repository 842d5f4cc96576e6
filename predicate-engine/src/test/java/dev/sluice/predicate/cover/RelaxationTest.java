package dev.sluice.predicate.cover;

import static dev.sluice.predicate.cover.CoverTest.demand;
import static dev.sluice.predicate.cover.CoverTest.selected;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How much a cover takes in once it is past its budget. */
class RelaxationTest {
  private final Random random = new Random(1);

  private static List<Demand> demands(int count, IntFunction<String> condition) {
    return IntStream.range(0, count).mapToObj(i -> demand(condition.apply(i))).toList();
  }

  private static Batch readings(int count, IntFunction<Reading> reading) {
    return Batch.of(IntStream.range(0, count).mapToObj(reading).toList());
  }

  private static double share(Cover cover, Batch batch) {
    return selected(cover, batch).cardinality() / (double) batch.size();
  }

  private List<Demand> alerts(int devices) {
    return demands(
        devices, i -> "device = 'd" + i + "' AND temp > " + (90 + 10 * random.nextDouble()));
  }

  private Batch fleet(int devices) {
    return readings(
        20_000,
        i ->
            Reading.of("device", "d" + random.nextInt(devices), "temp", 100 * random.nextDouble()));
  }

  @Test
  void alertsOnTenThousandDevicesStaySelective() {
    Cover cover = new Cover();
    cover.widen(alerts(10_000));
    assertThat(cover.isRelaxed()).isTrue();
    // Half the fleet has no alert, and the other half wants 5% of its readings.
    assertThat(share(cover, fleet(20_000))).isBetween(0.022, 0.03);
  }

  @Test
  void laterDemandsOnOtherFieldsDoNotCollapseAFullCover() {
    Cover cover = new Cover(Budget.DEFAULT.withBoxes(64));
    cover.widen(alerts(500));
    cover.widen(
        demands(500, i -> "x BETWEEN %d AND %d.5".formatted(i % 2 * 9000 + i, i % 2 * 9000 + i)));
    assertThat(share(cover, fleet(500))).isLessThan(0.08);
    assertThat(share(cover, readings(1000, i -> Reading.of("x", 10 * i)))).isLessThan(0.11);
  }

  @Test
  void demandsOnManyPairsOfFieldsStillLeaveOutReadingsThatHaveNone() {
    Cover cover = new Cover(Budget.DEFAULT.withBoxes(256));
    cover.widen(
        demands(
            2000,
            i -> "f%d > %d AND g%d < %d".formatted(random.nextInt(80), i, random.nextInt(80), i)));
    assertThat(cover.isRelaxed()).isTrue();
    assertThat(share(cover, fleet(10))).isZero();
  }

  @Test
  void aSampleKeepsMergesAwayFromWhereTheReadingsAre() {
    List<Demand> demands = demands(200, i -> "x BETWEEN %d AND %d.5".formatted(i, i));
    IntFunction<Reading> inTenGaps = i -> Reading.of("x", 20 * random.nextInt(10) + 7.75);
    Cover blind = new Cover(Budget.DEFAULT.withBoxes(16));
    Cover sampled = blind.fresh();
    sampled.sample(readings(500, inTenGaps));
    blind.widen(demands);
    sampled.widen(demands);
    Batch stream = readings(1000, inTenGaps);
    assertThat(share(blind, stream)).isGreaterThan(0.5);
    assertThat(share(sampled, stream)).isZero();
  }

  @Test
  void theSameCallsGiveTheSameCover() {
    List<Demand> demands = alerts(1500);
    Cover atOnce = new Cover(Budget.DEFAULT.withBoxes(100));
    Cover oneByOne = atOnce.fresh();
    atOnce.widen(demands);
    demands.forEach(demand -> oneByOne.widen(List.of(demand)));
    assertThat(oneByOne.demand()).isEqualTo(atOnce.demand());
  }

  @Test
  void aRelaxedCoverNarrowsOnlyWhenThatSavesSomething() {
    List<Demand> demands = alerts(2000);
    Cover cover = new Cover(Budget.DEFAULT.withBoxes(100));
    cover.widen(demands);
    Cover oneFewer = cover.fresh();
    oneFewer.widen(demands.subList(1, 2000));
    assertThat(cover.narrowTo(oneFewer).isEmpty()).isTrue();
    Cover half = cover.fresh();
    half.widen(demands.subList(0, 1000));
    cover.narrowTo(half);
    assertThat(cover.demand().terms()).containsExactlyInAnyOrderElementsOf(half.demand().terms());
  }

  @Test
  void pastTheByteBudgetAnOutlineGivesWayToItsEnvelope() {
    String zigzag =
        IntStream.rangeClosed(0, 100)
            .mapToObj(x -> x + " " + x % 2)
            .collect(Collectors.joining(", "));
    Cover cover = new Cover(new Budget(10, 300, 0));
    cover.widen(List.of(demand("ST_Contains('POLYGON((" + zigzag + ", 50 9, 0 0))', x, y)")));
    assertThat(cover.sql()).isEqualTo("x >= 0 AND x <= 100 AND y >= 0 AND y <= 9");
    assertThat(cover.isRelaxed()).isTrue();
  }

  @Test
  void pastTheByteBudgetALongSetBecomesRanges() {
    String ids =
        IntStream.range(0, 5000).mapToObj(i -> "" + 2 * i).collect(Collectors.joining(","));
    Demand demand = demand("id IN (" + ids + ")");
    Cover cover = new Cover(new Budget(10, 4000, 0));
    cover.widen(List.of(demand));
    assertThat(cover.sql()).hasSizeLessThan(4000);
    assertThat(cover.covers(demand)).isTrue();
    assertThat(cover.covers(demand("id = 10000"))).isFalse();
  }
}

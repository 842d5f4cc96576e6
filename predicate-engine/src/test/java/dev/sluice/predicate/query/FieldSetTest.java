package dev.sluice.predicate.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FieldSetTest {
  private static final List<String> NAMES = List.of("a", "A", "b");
  private static final List<String> STEPS = List.of(".a", ".A", ".b", "[1]", "[2]");

  private final SplittableRandom random = new SplittableRandom(1);

  private static FieldSet fieldsOf(String select) {
    return Query.parse("SELECT " + select + " FROM s").fields();
  }

  private Map<String, Object> anyObject(int depth) {
    Map<String, Object> object = new HashMap<>();
    NAMES.stream()
        .filter(name -> random.nextInt(4) > 0)
        .forEach(name -> object.put(name, anyValue(depth - 1)));
    return object;
  }

  private Object anyValue(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> random.nextLong(100);
      case 1 -> List.of(anyValue(depth - 1), anyValue(depth - 1));
      default -> anyObject(depth);
    };
  }

  private Expr anyPath() {
    StringBuilder path = new StringBuilder(NAMES.get(random.nextInt(NAMES.size())));
    random.ints(random.nextInt(4), 0, STEPS.size()).forEach(i -> path.append(STEPS.get(i)));
    return Query.parse("SELECT " + path + " FROM s").outputs().get(0).expr();
  }

  private static List<Object> values(Batch batch, Expr path) {
    List<Object> values = new ArrayList<>();
    Evaluator evaluator = new Evaluator(batch);
    IntStream.range(0, batch.size())
        .forEach(row -> values.add(evaluator.column((Path) path).get(row)));
    return values;
  }

  @Test
  void aPathMeansTheSameInABatchCutToAnySetThatContainsIt() {
    Batch batch = Batch.of(Stream.generate(() -> Reading.from(anyObject(4))).limit(40).toList());
    for (int i = 0; i < 500; i++) {
      List<Expr> paths = Stream.generate(this::anyPath).limit(3).toList();
      FieldSet set = paths.stream().map(FieldSet::of).reduce(FieldSet.NONE, FieldSet::union);
      Batch cut = set.trim(set.project(batch));

      assertThat(paths).allMatch(path -> set.containsAll(FieldSet.of(path)));
      Stream.concat(paths.stream(), Stream.generate(this::anyPath).limit(5))
          .filter(path -> set.containsAll(FieldSet.of(path)))
          .forEach(path -> assertThat(values(cut, path)).isEqualTo(values(batch, path)));
    }
  }

  @Test
  void onlyTheNamedMembersStay() {
    FieldSet set = fieldsOf("up.gateways[1].rssi, up.count");
    Map<String, Object> gateway = Map.of("rssi", -90, "id", "barn");
    Batch batch =
        Batch.of(List.of(Reading.of("up", Map.of("gateways", List.of(gateway), "port", 2))));

    assertThat(set).hasToString("up.count, up.gateways.rssi");
    assertThat(set.trim(batch).reading(0).get("up"))
        .isEqualTo(Map.of("gateways", List.of(Map.of("rssi", -90L))));
    assertThat(set.union(fieldsOf("up"))).hasToString("up");
    assertThat(set.union(fieldsOf("*"))).isEqualTo(FieldSet.ALL);
  }
}

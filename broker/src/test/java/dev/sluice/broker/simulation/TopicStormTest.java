package dev.sluice.broker.simulation;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Queries on topics come, go and resume at other brokers, while links are reset and brokers crash.
 * Each must end with the answer that plain Java gives, whatever the others had the site unpack.
 */
class TopicStormTest {
  private static final int STEPS = 60;

  /** A message, and those of its fields that an oracle needs. */
  private record Sent(String topic, long n, Map<String, Object> fields) {
    boolean has(String field) {
      return fields.containsKey(field);
    }

    /** The payload has its fields twice: at the top, and inside one more. */
    Map<String, Object> whole() {
      Map<String, Object> whole = new HashMap<>(fields);
      whole.put("in", fields);
      return whole;
    }

    Map<String, Object> row(String field) {
      return has(field) ? Map.of("n", n, field, fields.get(field)) : Map.of("n", n);
    }
  }

  private static final class Asker extends OperatorWatcher<Asker> {
    final Supplier<Stream<Map<String, Object>>> oracle;

    Asker(Simulation network, String sql, Supplier<Stream<Map<String, Object>>> oracle) {
      super(network, Watcher.Range.FROM_START, sql);
      this.oracle = oracle;
    }

    @Override
    Asker self() {
      return this;
    }

    /** Of a window's rows, only the last revision counts. */
    Stream<Map<String, Object>> answer() {
      if (!sql.contains("WINDOW")) {
        return rows.stream();
      }
      Map<Object, Map<String, Object>> last = new HashMap<>();
      rows.forEach(row -> last.put(row.get("g"), Map.of("g", row.get("g"), "c", row.get("c"))));
      return last.values().stream();
    }

    Optional<String> lack() {
      assertThat(failure).isNull();
      return tally(answer()).equals(tally(oracle.get()))
          ? Optional.empty()
          : Optional.of(
              "%s gave %s, not %s".formatted(sql, answer().toList(), oracle.get().toList()));
    }

    private static Map<Map<String, Object>, Long> tally(Stream<Map<String, Object>> rows) {
      return rows.collect(groupingBy(Function.identity(), counting()));
    }
  }

  private static final class Run {
    final Simulation network;
    final SplittableRandom random;
    final List<Sent> sent = new ArrayList<>();
    final List<Asker> askers = new ArrayList<>();

    Run(long seed) {
      network = new Simulation(seed, Simulation.ROOMY);
      random = network.timeline.random;
      Machine hub = network.machine("hub");
      List.of("north", "south", "hq").forEach(name -> network.link(network.machine(name), hub, 1));
      network.converge();
      Desk desk = new Desk(network, "hq");
      desk.sql("CREATE STREAM '#' WITH (time = 't')");
      for (long k = 0; k < 5; k++) {
        desk.publish("names", Reading.of("k", k, "name", "k" + k).at(Instant.EPOCH));
      }
    }

    void step() {
      Machine machine = network.timeline.anyOf(network.machines);
      switch (random.nextInt(12)) {
        case 0 -> network.timeline.anyOf(network.cables).reset();
        case 1 -> {
          machine.crash(true);
          machine.start();
        }
        case 2, 3 -> askers.add(anyAsker().subscribeAt(network.client(machine)));
        case 4, 5 -> {
          if (!askers.isEmpty()) {
            Asker asker = network.timeline.anyOf(askers);
            if (random.nextBoolean()) {
              asker.cancel();
            } else {
              asker.subscribeAt(network.client(machine));
            }
          }
        }
        default -> publish(new Devices(network, random.nextBoolean() ? "north" : "south"));
      }
      network.timeline.runFor(Duration.ofMillis(random.nextInt(random.nextBoolean() ? 20 : 3000)));
    }

    void publish(Devices devices) {
      for (int count = 1 + random.nextInt(12); count > 0; count--) {
        long n = sent.size();
        Map<String, Object> fields = new HashMap<>(Map.of("n", n, "t", 1000 + n));
        for (String name : List.of("k", "x", "y")) {
          if (random.nextInt(4) > 0) {
            fields.put(name, random.nextLong(20));
          }
        }
        String topic = "abc".charAt(random.nextInt(3)) + "/" + random.nextInt(3);
        sent.add(new Sent(topic, n, fields));
        String members =
            fields.entrySet().stream()
                .map(field -> "\"" + field.getKey() + "\":" + field.getValue())
                .collect(joining(","));
        devices.send(topic, "{%1$s,\"in\":{%1$s}}".formatted(members));
        devices.send(topic + "/noise", "{\"n\":-1");
      }
      devices.flush();
    }

    Stream<Sent> on(String filter) {
      return sent.stream().filter(each -> each.topic.matches(filter.replace('+', '.')));
    }

    String anyFilter() {
      return "abc+".charAt(random.nextInt(4)) + "/" + "012+".charAt(random.nextInt(4));
    }

    Asker anyAsker() {
      String filter = anyFilter();
      String other = anyFilter();
      String field = random.nextBoolean() ? "x" : "y";
      String path =
          network.timeline.anyOf(List.of("", "\"in\".", "\"IN\".", "@payload.\"in\".")) + field;
      Function<String, String> sql =
          text -> text.replace("FILTER", filter).replace("OTHER", other).replace("FIELD", path);
      return switch (random.nextInt(9)) {
        case 0 ->
            new Asker(
                network, sql.apply("SELECT * FROM 'FILTER'"), () -> on(filter).map(Sent::whole));
        case 1 ->
            new Asker(
                network,
                sql.apply("SELECT @topic FROM 'FILTER'"),
                () -> on(filter).map(each -> Map.of("@topic", each.topic)));
        case 2 ->
            new Asker(
                network,
                sql.apply("SELECT @payload FROM 'FILTER'"),
                () -> on(filter).map(each -> Map.of("@payload", each.whole())));
        case 3 ->
            new Asker(
                network,
                sql.apply(
                    "SELECT @topic[2] AS g, count(FIELD) AS c FROM 'FILTER' WINDOW TUMBLING (SIZE 1 DAY) GROUP BY g"),
                () -> counts(filter, field));
        case 4 ->
            new Asker(
                network,
                sql.apply(
                    "SELECT FIELD FROM 'FILTER' WHERE FIELD >= 0 DEDUP BY FIELD WITHIN 1 DAY"),
                () -> distinct(filter, field));
        case 5 ->
            new Asker(
                network,
                sql.apply(
                    "SELECT a.n, b.n AS m FROM 'FILTER' a JOIN 'OTHER' b WITHIN 30 SECONDS ON a.k = b.FIELD"),
                () -> pairs(filter, other, field));
        case 6 ->
            new Asker(
                network,
                sql.apply(
                    "SELECT a.n, name.name FROM 'FILTER' a JOIN names name WITHIN 1 DAY ON a.k = name.k"),
                () ->
                    on(filter)
                        .filter(each -> each.fields.get("k") instanceof Long k && k < 5)
                        .map(each -> Map.of("n", each.n, "name", "k" + each.fields.get("k"))));
        default ->
            new Asker(
                network,
                sql.apply("SELECT n, FIELD FROM 'FILTER' WHERE k > 7"),
                () ->
                    on(filter)
                        .filter(each -> each.fields.get("k") instanceof Long k && k > 7)
                        .map(each -> each.row(field)));
      };
    }

    Stream<Map<String, Object>> counts(String filter, String field) {
      Map<String, Long> counts = new HashMap<>();
      on(filter)
          .forEach(
              each -> counts.merge(each.topic.substring(2), each.has(field) ? 1L : 0L, Long::sum));
      return counts.entrySet().stream()
          .map(each -> Map.of("g", each.getKey(), "c", each.getValue()));
    }

    Stream<Map<String, Object>> distinct(String filter, String field) {
      Set<Map<String, Object>> rows = new HashSet<>();
      on(filter)
          .filter(each -> each.has(field))
          .forEach(each -> rows.add(Map.of(field, each.fields.get(field))));
      return rows.stream();
    }

    Stream<Map<String, Object>> pairs(String left, String right, String field) {
      List<Sent> rights = on(right).filter(b -> b.has(field)).toList();
      return on(left)
          .flatMap(
              a ->
                  rights.stream()
                      .filter(
                          b ->
                              Math.abs(a.n - b.n) <= 30
                                  && b.fields.get(field).equals(a.fields.get("k")))
                      .map(b -> Map.of("n", a.n, "m", b.n)));
    }

    void finish() {
      askers.stream()
          .filter(asker -> !asker.isOpen())
          .forEach(asker -> asker.subscribeAt(network.client(network.at("hq"))));
      network.timeline.runFor(Duration.ofSeconds(30));
      network.settle(() -> askers.stream().flatMap(asker -> asker.lack().stream()).findFirst());
    }
  }

  @Test
  void everyQueryGetsItsWholeAnswerOnce() {
    Seeds.forEach(
        24,
        seed -> {
          Run run = new Run(seed);
          for (int i = 0; i < STEPS; i++) {
            run.step();
          }
          run.finish();
        });
  }
}

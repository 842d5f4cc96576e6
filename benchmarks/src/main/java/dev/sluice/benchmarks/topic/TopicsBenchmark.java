package dev.sluice.benchmarks.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.broker.topic.MessageBuilder;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.index.Matches;
import dev.sluice.predicate.index.SubscriptionIndex;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Payloads read, and topics matched, in a second on one thread. */
public final class TopicsBenchmark implements Benchmark {
  private static final int ROWS = 1024;
  private static final String FLAT =
      "{\"battery\":%d,\"humidity\":48.25,\"linkquality\":112,\"state\":\"ON\",\"temperature\":21.5,\"voltage\":2995}";
  private static final String NESTED =
      """
      {"ids":{"device":"hive-%1$d","application":{"id":"bees"},"eui":"70B3D57ED00%1$05d"},\
      "received_at":"2026-05-01T06:00:00.123456789Z","uplink":{"port":2,"count":%1$d,\
      "decoded":{"weight":41.25,"inside":34.5},"gateways":[{"id":"barn","rssi":-97,"snr":7.5},\
      {"id":"church","rssi":-113,"snr":-2.25}],"settings":{"frequency":"868100000","sf":9}}}""";

  @Override
  public String name() {
    return "topics";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    read(report, quick, "bare number", "%d.5", "@payload");
    read(report, quick, "flat, one field", FLAT, "battery");
    read(report, quick, "flat, *", FLAT, "*, battery");
    read(report, quick, "nested, one field", NESTED, "uplink.count");
    for (int queries : new int[] {100, 10_000}) {
      match(report, quick, queries);
    }
  }

  private static Batch messages(IntFunction<String> topic, String payload) {
    MessageBuilder builder = new MessageBuilder();
    for (int i = 0; i < ROWS; i++) {
      builder.add(topic.apply(i), payload.formatted(i).getBytes(UTF_8));
    }
    return builder.build();
  }

  private static void read(Report report, boolean quick, String row, String payload, String select)
      throws Exception {
    Batch batch = messages(i -> "a/" + i, payload);
    String tested = select.replace("*, ", "");
    Query query = Query.parse("SELECT %s FROM 'a/+' WHERE %s >= 0".formatted(select, tested));
    Figure ours =
        rate(
            quick,
            () ->
                Payloads.unpack(batch, query.fields()).stream()
                    .mapToInt(
                        part ->
                            new Evaluator(part)
                                .filter(
                                    query.where(),
                                    IntStream.range(0, part.size()).toArray(),
                                    part.size()))
                    .sum());
    JsonFactory factory = new JsonFactory();
    report.show(
        row, ours, "Jackson, skipping", rate(quick, () -> skip(factory, new Messages(batch))));
  }

  private static int skip(JsonFactory factory, Messages messages) {
    int whole = 0;
    for (int row = 0; row < messages.size(); row++) {
      try (JsonParser json =
          factory.createParser(ObjectReadContext.empty(), messages.payload(row))) {
        json.nextToken();
        whole += json.skipChildren().nextToken() == null ? 1 : 0;
      }
    }
    return whole;
  }

  private static void match(Report report, boolean quick, int queries) throws Exception {
    String device = "acme/oslo/hall/line/cell/";
    SubscriptionIndex index = new SubscriptionIndex();
    for (int i = 0; i < queries; i++) {
      String filter = device + i + (i % 2 == 0 ? "/+" : "/state");
      index.add(Demand.of(Query.parse("SELECT * FROM '" + filter + "'")).terms());
    }
    SplittableRandom random = new SplittableRandom(1);
    Batch batch = messages(i -> device + random.nextInt(queries) + "/state", "");
    Matches matches = new Matches(2 * ROWS);
    Figure rate =
        rate(
            quick,
            () -> {
              index.match(new Evaluator(batch), 0, ROWS, matches);
              return matches.end(ROWS - 1);
            });
    report.show("matched, " + queries + " filters", rate);
  }

  /** Times a task, which returns how many of its messages gave the expected answer. */
  private static Figure rate(boolean quick, IntSupplier task) throws Exception {
    int batches = 200;
    return Figure.measure(
        "/s",
        3,
        quick ? 1 : 5,
        () -> {
          long startNanos = System.nanoTime();
          for (int i = 0; i < batches; i++) {
            if (task.getAsInt() != ROWS) {
              throw new IllegalStateException("some messages gave a wrong answer");
            }
          }
          return 1e9 * batches * ROWS / (System.nanoTime() - startNanos);
        });
  }
}

package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Benchmark;
import dev.sluice.benchmarks.Figure;
import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.contender.Sluice;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.ClientFilters;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The bytes on all the links of a square grid of brokers, for the same overlapping queries served
 * in three ways. Readings are published at one corner, and each query is asked at another broker.
 * All three ways run on Sluice, so they differ in what travels and not in how it is encoded.
 */
public final class SharingBenchmark implements Benchmark {
  private static final int HOT_SPOTS = 10;
  private static final int BATCH_ROWS = 1000;

  private enum Way {
    /** Each broker takes the whole stream once, and its client filters. */
    EVERYTHING,
    /** Each query reads a copy of the stream, so that no flow can serve two. */
    UNSHARED,
    /** All queries read the one stream. */
    SHARED;

    String streamOf(Filter query) {
      return this == UNSHARED ? "copy" + query.id() : "readings";
    }
  }

  private record Bytes(long subscribing, long readings) {
    Figure total() {
      return Figure.of("B", (double) (subscribing + readings));
    }
  }

  @Override
  public String name() {
    return "poster";
  }

  @Override
  public void run(Report report, boolean quick) throws Exception {
    int side = quick ? 2 : 4;
    int count = quick ? 50 : 1000;
    List<List<Filter>> queries = queries(count, side * side - 1);
    List<Sample> samples = Sample.generate(quick ? 5000 : 50_000, 1);
    Bytes everything = measure(Way.EVERYTHING, side, queries, samples);
    Bytes unshared = measure(Way.UNSHARED, side, queries, samples);
    Bytes shared = measure(Way.SHARED, side, queries, samples);

    report.note(
        "Bytes on all links: %d brokers, %d queries, %d readings, %d rows delivered each way"
            .formatted(
                side * side,
                count,
                samples.size(),
                queries.stream().mapToLong(own -> Ledger.answer(own, samples).rows()).sum()));
    report.show("share", shared.total(), "send everything", everything.total());
    report.show("share", shared.total(), "filter without sharing", unshared.total());
    report.note(
        "Of which to subscribe: %sB to send everything, %sB without sharing, %sB to share"
            .formatted(
                Figure.format((double) everything.subscribing()),
                Figure.format((double) unshared.subscribing()),
                Figure.format((double) shared.subscribing())));
  }

  /** Returns each broker's queries: squares of about 0.4% of the readings, near a few hot spots. */
  private static List<List<Filter>> queries(int count, int brokers) {
    SplittableRandom random = new SplittableRandom(3);
    double[] temperatures = random.doubles(HOT_SPOTS, 10, 90).toArray();
    double[] humidities = random.doubles(HOT_SPOTS, 10, 90).toArray();
    List<List<Filter>> queries =
        Stream.<List<Filter>>generate(ArrayList::new).limit(brokers).toList();
    for (int id = 0; id < count; id++) {
      int spot = random.nextInt(HOT_SPOTS);
      double temperature = random.nextGaussian(temperatures[spot], 1.5);
      double humidity = random.nextGaussian(humidities[spot], 1.5);
      queries
          .get(id % brokers)
          .add(Filter.square(id, temperature, humidity, random.nextDouble(3, 9)));
    }
    return queries;
  }

  private static Bytes measure(Way way, int side, List<List<Filter>> queries, List<Sample> samples)
      throws Exception {
    try (Rig rig = new Rig()) {
      Meter meter = new Meter(rig);
      List<SluiceBroker> brokers = grid(rig, meter, side);
      ThinPeer source = rig.own(brokers.get(0).connect());
      List<Publisher> publishers =
          queries.stream()
              .flatMap(List::stream)
              .map(way::streamOf)
              .distinct()
              .map(source::publisher)
              .toList();
      // News of the origins spreads before the count starts.
      publish(samples.subList(0, 1), publishers);
      long start = meter.settledBytes();

      List<Ledger> ledgers = new ArrayList<>();
      for (int i = 0; i < queries.size(); i++) {
        ledgers.add(subscribe(way, rig.own(brokers.get(i + 1).connect()), queries.get(i)));
      }
      long subscribed = meter.settledBytes();

      for (int from = 0; from < samples.size(); from += BATCH_ROWS) {
        List<Sample> batch = samples.subList(from, from + BATCH_ROWS);
        publish(batch, publishers);
        for (int i = 0; i < queries.size(); i++) {
          ledgers.get(i).await(Ledger.answer(queries.get(i), batch), 1);
        }
      }
      return new Bytes(subscribed - start, meter.settledBytes() - subscribed);
    }
  }

  private static List<SluiceBroker> grid(Rig rig, Meter meter, int side) throws Exception {
    List<SluiceBroker> brokers = new ArrayList<>();
    for (int i = 0; i < side * side; i++) {
      List<Integer> neighbours = new ArrayList<>();
      if (i % side > 0) {
        neighbours.add(meter.relayTo(brokers.get(i - 1).port()));
      }
      if (i >= side) {
        neighbours.add(meter.relayTo(brokers.get(i - side).port()));
      }
      brokers.add(SluiceBroker.start(rig, "b" + i, neighbours));
    }
    for (SluiceBroker broker : brokers) {
      broker.awaitNetworkOf(brokers.size());
    }
    return brokers;
  }

  private static Ledger subscribe(Way way, ThinPeer peer, List<Filter> queries) {
    Ledger ledger = new Ledger();
    if (way == Way.EVERYTHING) {
      ClientFilters filters = new ClientFilters(queries);
      peer.subscribe(
          Filter.ALL.sql(way.streamOf(Filter.ALL)),
          reading -> filters.deliver(Sample.of(reading), ledger));
    } else {
      Sluice.subscribeAll(peer, queries, way::streamOf, ledger);
    }
    return ledger;
  }

  private static void publish(List<Sample> samples, List<Publisher> publishers) {
    Batch batch = Batch.of(samples.stream().map(Sample::toReading).toList());
    publishers.forEach(publisher -> publisher.publish(batch));
    publishers.forEach(Publisher::flush);
  }
}

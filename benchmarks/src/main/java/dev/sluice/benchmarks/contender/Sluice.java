package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.function.Function;

/** Sluice through its SDK: published at one broker, and subscribed to there or at another. */
public final class Sluice implements Archive {
  private static final String STREAM = "readings";

  private final Rig rig;
  private final SluiceBroker site;
  private final SluiceBroker office;

  private Sluice(Rig rig, SluiceBroker site, SluiceBroker office) {
    this.rig = rig;
    this.site = site;
    this.office = office;
  }

  /** Starts one broker. */
  public static Sluice alone(Rig rig) throws Exception {
    SluiceBroker broker = SluiceBroker.start(rig, "site", List.of());
    return new Sluice(rig, broker, broker);
  }

  /** Starts one broker with credentials, so that its clients use TLS and a token. */
  public static Sluice secured(Rig rig) throws Exception {
    SluiceBroker broker = new Credentials(rig).start("site", List.of());
    return new Sluice(rig, broker, broker);
  }

  /** Starts a site of one broker over Kafka. */
  public static Sluice overKafka(Rig rig) throws Exception {
    SluiceBroker broker = new SluiceSite(rig).growTo(1).members().get(0).broker();
    return new Sluice(rig, broker, broker);
  }

  /** Starts a chain of brokers, whose links run through the meter. */
  public static Sluice chain(Rig rig, Meter meter, int hops) throws Exception {
    SluiceBroker site = SluiceBroker.start(rig, "site", List.of());
    SluiceBroker last = site;
    for (int hop = 1; hop <= hops; hop++) {
      last = SluiceBroker.start(rig, "hop" + hop, List.of(meter.relayTo(last.port())));
    }
    last.awaitNetworkOf(hops + 1);
    return new Sluice(rig, site, last);
  }

  /** Opens filters together on one connection, each on the stream that is named for it. */
  public static void subscribeAll(
      ThinPeer peer, List<Filter> filters, Function<Filter, String> stream, Ledger ledger) {
    int[] ids = filters.stream().mapToInt(Filter::id).toArray();
    peer.subscribeAll(
        filters.stream().map(filter -> filter.sql(stream.apply(filter))).toList(),
        SubscribeOptions.defaults(),
        rows -> {
          for (int i = 0; i < rows.size(); i++) {
            ledger.enter(ids[rows.query(i)], Sample.of(rows.reading(i)));
          }
        });
  }

  @Override
  public void subscribe(List<Filter> filters, Ledger ledger) {
    ThinPeer peer = rig.own(office.connect());
    if (filters.size() == 1) {
      Filter only = filters.get(0);
      peer.subscribe(only.sql(STREAM), reading -> ledger.enter(only.id(), Sample.of(reading)));
    } else {
      subscribeAll(peer, filters, filter -> STREAM, ledger);
    }
  }

  @Override
  public void replay(Filter filter, Ledger ledger) {
    try (ThinPeer peer = office.connect()) {
      peer.subscribe(
              filter.sql(STREAM),
              SubscribeOptions.defaults().fromStart().toNow(),
              reading -> ledger.enter(filter.id(), Sample.of(reading)))
          .await();
    }
  }

  @Override
  public Feed prepare(List<Sample> samples) {
    Publisher publisher = rig.own(site.connect()).publisher(STREAM);
    Reading[] readings = samples.stream().map(Sample::toReading).toArray(Reading[]::new);
    return new Feed() {
      @Override
      public void publish(int index) {
        publisher.publish(readings[index]);
      }

      @Override
      public void flush() {
        publisher.flush();
      }
    };
  }
}

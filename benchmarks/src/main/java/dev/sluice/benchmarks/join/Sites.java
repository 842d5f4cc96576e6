package dev.sluice.benchmarks.join;

import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The paper's scene: two sites and their parent, as real brokers whose links are metered. */
final class Sites {
  /** The number of a join's rows, and the sum of a number that is made of each. */
  record Answer(long rows, long sum) {}

  /** What a one-time join took. */
  record Cost(double bytes, double seconds) {}

  final ThinPeer r;
  final ThinPeer s;
  final ThinPeer parent;
  final Meter meter;

  /** Starts the three, with options for the parent. The sites may have a link of their own. */
  Sites(Rig rig, boolean linked, String... options) throws Exception {
    meter = new Meter(rig);
    SluiceBroker atParent = SluiceBroker.start(rig, "p", List.of(), options);
    SluiceBroker atR = SluiceBroker.start(rig, "r", List.of(meter.relayTo(atParent.port())));
    List<Integer> peers = new ArrayList<>(List.of(meter.relayTo(atParent.port())));
    if (linked) {
      peers.add(meter.relayTo(atR.port()));
    }
    SluiceBroker atS = SluiceBroker.start(rig, "s", peers);
    atParent.awaitNetworkOf(3);
    r = rig.own(atR.connect());
    s = rig.own(atS.connect());
    parent = rig.own(atParent.connect());
    Rig.await("the links", () -> s.status().getLinksCount() == peers.size());
  }

  static void publish(ThinPeer site, String stream, Stream<Reading> readings) {
    try (Publisher publisher = site.publisher(stream)) {
      readings.forEachOrdered(publisher::publish);
    }
  }

  /** Asks a one-time join at the parent, and throws unless it gives the answer. */
  Cost ask(String sql, ToLongFunction<Reading> digest, Answer expected) throws Exception {
    AtomicLong rows = new AtomicLong();
    AtomicLong sum = new AtomicLong();
    long bytesBefore = meter.settledBytes();
    long startNanos = System.nanoTime();
    parent
        .subscribe(
            sql,
            SubscribeOptions.defaults().fromStart().toNow(),
            row -> {
              rows.incrementAndGet();
              sum.addAndGet(digest.applyAsLong(row));
            })
        .await();
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    Answer answer = new Answer(rows.get(), sum.get());
    if (!answer.equals(expected)) {
      throw new IllegalStateException(sql + " gave " + answer + ", not " + expected);
    }
    return new Cost((double) (meter.settledBytes() - bytesBefore), seconds);
  }
}

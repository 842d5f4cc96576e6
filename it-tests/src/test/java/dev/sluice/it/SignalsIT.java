package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.PeerOptions;
import dev.sluice.client.Publisher;
import dev.sluice.client.SluiceException;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Processes are killed, frozen and stopped while readings flow. */
class SignalsIT extends OwnNetwork {
  @Test
  void killingEachBrokerUnderLoadLosesAndRepeatsNothing() {
    Site hq = sandbox.broker("hq");
    Site relay = sandbox.broker("relay", hq.address());
    Site site = sandbox.broker("site", relay.address());
    hq.awaitBrokers(3);
    Run rows = hq.subscribe("SELECT n FROM log");
    Load load = new Load(site, "log");

    rows.untilRows(1000);
    for (Site victim : List.of(site, relay, hq)) {
      victim.process().kill();
      victim.start();
      rows.untilRows(rows.rows().size() + 1000);
    }
    int total = load.finish();

    rows.untilRows(total).terminate().exits(0);
    assertThat(numbers(rows.out(), "n")).isEqualTo(range(0, total));
    assertThat(rows.err()).contains("lost the broker", "connected to broker 'hq'");
  }

  @Test
  void whatWasAcknowledgedOutlastsAKillAtFullSpeed() {
    Site solo = sandbox.broker("solo");

    int acknowledged = publishUntilItEnds(solo, () -> solo.process().kill());

    List<Integer> stored = numbers(solo.start().ask("SELECT n FROM log").exits(0).out(), "n");
    assertThat(stored.size()).isGreaterThanOrEqualTo(acknowledged);
    assertThat(stored.equals(range(0, stored.size()))).as("once each, in order").isTrue();
  }

  @Test
  void sigtermAcknowledgesAllThatItStoresAndExits0() {
    Site solo = sandbox.broker("solo");

    int acknowledged = publishUntilItEnds(solo, solo::stop);

    List<Integer> stored = numbers(solo.start().ask("SELECT n FROM log").exits(0).out(), "n");
    assertThat(stored.size()).isEqualTo(acknowledged);
    assertThat(stored.equals(range(0, acknowledged))).as("once each, in order").isTrue();
  }

  @Test
  void aFrozenSubscriberHoldsUpNobodyAndMissesNothing() {
    Site hq = sandbox.site("hq").under(Site.SMALL_HEAP).start();
    Site site = sandbox.site("site", hq.address()).under(Site.SMALL_HEAP).start();
    hq.awaitBrokers(2);
    String sql = "SELECT n, text FROM log";
    Run frozen = hq.subscribe(sql, "--exec", "cut -d, -f1 >>thawed").signal("STOP");
    Run lively = hq.subscribe("SELECT n FROM log WHERE length(text) > 0");
    int count = 30_000;

    // 300 MB, which is more than either broker could hold for it.
    try (ThinPeer peer = ThinPeer.connect(site.address())) {
      Publisher publisher = peer.publisher("log");
      range(0, count).forEach(n -> publisher.publish(Reading.of("n", n, "text", text(n))));
      publisher.flush();
    }

    assertThat(numbers(lively.untilRows(count).out(), "n")).isEqualTo(range(0, count));
    Status status = hq.status();
    assertThat(status.getCountersOrThrow("readings_delivered")).isLessThan(count + count / 10);
    frozen.signal("CONT").until(() -> sandbox.read("thawed").lines().count() >= count);
    assertThat(numbers(sandbox.read("thawed").replace("\n", "}\n"), "n"))
        .isEqualTo(range(0, count));
  }

  private static String text(int n) {
    return n + ".".repeat(10_000);
  }

  /** Ends a broker while the SDK publishes flat out, and returns how many were acknowledged. */
  private static int publishUntilItEnds(Site site, Runnable end) {
    PeerOptions once = PeerOptions.defaults().giveUpAfter(Duration.ZERO).onConnection(event -> {});
    try (ThinPeer peer = ThinPeer.connect(site.address(), once)) {
      Publisher publisher = peer.publisher("log");
      CompletableFuture<Throwable> failure =
          CompletableFuture.runAsync(
                  () -> {
                    for (int n = 0; ; n++) {
                      publisher.publish(Reading.of("n", n));
                    }
                  },
                  task -> new Thread(task).start())
              .handle((never, thrown) -> thrown.getCause());
      Run.await("acknowledgements", () -> publisher.acknowledged() > 20_000);
      end.run();
      assertThat(failure.join()).isInstanceOf(SluiceException.class);
      return Math.toIntExact(publisher.acknowledged());
    }
  }
}

package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.WrappedLog;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.broker.sharing.Scan;
import dev.sluice.broker.sharing.Sharing;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What many readers, or many streams, cost the others. */
class CrowdTest {
  private static final int READINGS = 10_000;

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Machine site = network.at("site");
  private final Machine hq = network.at("hq");
  private Relay relay;
  private long rememberedBytes;
  private long bytesInThisEvent;
  private long mostBytesInAnEvent;

  @Test
  void readersThatHaveStalledAreNotAskedUntilTheyResume() {
    store();
    List<Replay> stalled = Stream.generate(() -> new Replay(false)).limit(100).toList();
    pass();
    // A new end makes a reader stand, as falling behind does.
    stalled.forEach(replay -> relay.bound(replay.scan, READINGS - 1));
    pass();
    stalled.forEach(replay -> replay.askings = 0);

    Replay lively = new Replay(true);
    pass();
    assertThat(lively.rows).isEqualTo(READINGS);
    assertThat(stalled).allMatch(replay -> replay.askings == 0);

    stalled.forEach(Replay::resume);
    pass();
    assertThat(stalled).allMatch(replay -> replay.rows == READINGS - 1);
  }

  @Test
  void aCrowdOfReplaysTakesTheLoopForShortSpells() {
    store();
    network.timeline.always(() -> bytesInThisEvent = 0);
    List<Replay> crowd = Stream.generate(() -> new Replay(true)).limit(300).toList();
    pass();

    assertThat(crowd).allMatch(replay -> replay.rows == READINGS);
    assertThat(mostBytesInAnEvent).isBetween(1L << 20, 8L << 20);
  }

  @Test
  void aNewStreamCostsOtherBrokersDisksLittleAndIsRemembered() {
    hq.cores = (context, log) -> hq.newCore(context, new Counting(log));
    restart(hq);
    Client client = network.client(site);
    List<String> streams = new ArrayList<>();
    for (int i = 0; i < 1100; i++) {
      streams.add("s" + i);
      client.session.publisher("s" + i).add(Reading.of("n", i));
      if (i >= 1000) {
        pass();
        rememberedBytes = i == 1000 ? 0 : rememberedBytes;
      }
    }
    // Writing all that is known of the site for each would take 5 MB.
    assertThat(rememberedBytes).isBetween(1L, 200_000L);

    site.crash(true);
    restart(hq);
    assertThat(hq.core().topology().streams()).containsAll(streams);
  }

  /** Fills a log, and makes a relay for it that only this test reads from. */
  private void store() {
    network.sensor(site, "s").publish(READINGS);
    network.settle();
    site.cores =
        (context, log) -> {
          Core core = site.newCore(context, log);
          relay =
              new Sharing(context, core.topology(), log)
                  .relay(core.topology().origins("s").iterator().next());
          return core;
        };
    restart(site);
  }

  private void restart(Machine machine) {
    machine.crash(true);
    machine.start();
    pass();
  }

  private void pass() {
    network.timeline.runFor(Duration.ofSeconds(5));
  }

  private final class Replay implements Scan.Sink {
    final Scan scan = Scan.open(relay, 0, READINGS, Expr.TRUE, FieldSet.ALL, this);
    boolean ready;
    int askings;
    int rows;

    Replay(boolean ready) {
      this.ready = ready;
    }

    void resume() {
      ready = true;
      scan.resume();
    }

    @Override
    public boolean isReady() {
      askings++;
      return ready;
    }

    @Override
    public void onReadings(Batch readings, long upTo) {
      rows += readings.size();
      bytesInThisEvent += readings.weight();
      mostBytesInAnEvent = Math.max(mostBytesInAnEvent, bytesInThisEvent);
    }

    @Override
    public void onLost(long from, long to, String reason) {
      throw new AssertionError(reason);
    }

    @Override
    public void onEnded() {}

    @Override
    public void onDiverged() {
      throw new AssertionError("the log has not branched");
    }
  }

  private final class Counting extends WrappedLog {
    Counting(Log log) {
      super(log);
    }

    @Override
    public void remember(String key, byte[] value) {
      super.remember(key, value);
      rememberedBytes += value == null ? 0 : value.length;
    }
  }
}

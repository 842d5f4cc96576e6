package dev.sluice.it;

import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Status;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A link's {@code rate} and {@code budget}, over real sockets. */
class LinkCapsIT extends OwnNetwork {
  private static final int BYTES_PER_SECOND = 20_000;

  /** The first burst, and the one frame that may leave ahead of its time. */
  private static final int SLACK_BYTES = 20_000;

  @Test
  void aRateHoldsInBothDirections() {
    Site hq = sandbox.broker("hq");
    Site ship = sandbox.broker("ship", hq.address() + "?rate=20kB/s");
    hq.awaitBrokers(2);
    ship.publish("up", noise(10_000));
    hq.publish("down", noise(10_000));

    long startNanos = System.nanoTime();
    Run up = hq.ask("SELECT * FROM up");
    Run down = ship.ask("SELECT * FROM down");
    // A slow machine only raises the bound.
    Run.await(
        "both answers",
        () -> {
          Status.Link link = link(ship);
          double allowed = (System.nanoTime() - startNanos) / 1e9 * BYTES_PER_SECOND + SLACK_BYTES;
          assertThat((double) link.getBytesSent()).isLessThan(allowed);
          assertThat((double) link.getBytesReceived()).isLessThan(allowed);
          return !up.isAlive() && !down.isAlive();
        });

    assertThat(Run.numbers(up.exits(0).out(), "n")).isEqualTo(range(0, 10_000));
    assertThat(Run.numbers(down.exits(0).out(), "n")).isEqualTo(range(0, 10_000));
    assertThat(link(ship).getBytesSent()).isGreaterThan(3 * SLACK_BYTES);
    assertThat(link(ship).getBytesReceived()).isGreaterThan(3 * SLACK_BYTES);
  }

  @Test
  void nearItsBudgetALinkPausesReplayButNotLiveFlowsAndACrashGivesNoMore() {
    Site hq = sandbox.broker("hq");
    Site ship = sandbox.broker("ship", hq.address() + "?budget=200kB/month");
    hq.awaitBrokers(2);
    ship.publish("archive", noise(50_000));
    Run live = hq.subscribe("SELECT n FROM alarms");

    Run replay = hq.subscribe("SELECT * FROM archive", "--from=start");
    replay.untilSaid("the link from 'ship' to 'hq' is near its budget");
    ship.publish("alarms", counting(0, 3));
    live.untilRows(3);
    long spent = link(ship).getSpentBytes();
    assertThat(spent).isBetween(150_000L, 200_000L);

    ship.process().kill();
    ship.start().publish("alarms", counting(3, 6));
    assertThat(Run.numbers(live.untilRows(6).out(), "n")).isEqualTo(range(0, 6));
    assertThat(link(ship).getSpentBytes()).isBetween(spent, 200_000L);
    assertThat(replay.rows()).hasSizeBetween(1, 25_000);
  }

  private static Status.Link link(Site site) {
    return site.status().getLinks(0);
  }

  /** Returns readings that each take eight bytes, however they are compressed. */
  private static String noise(int count) {
    Random random = new Random(1);
    return IntStream.range(0, count)
        .mapToObj(n -> "{\"n\":%s,\"noise\":%s}\n".formatted(n, random.nextLong()))
        .collect(joining());
  }
}

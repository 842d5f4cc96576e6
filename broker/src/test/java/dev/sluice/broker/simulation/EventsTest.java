package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.simulation.Desk.Tap;
import dev.sluice.proto.Effort;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The stream {@code _events}. */
class EventsTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hub", "hq");
  private final Desk hq = new Desk(network, "hq");
  private final Cable uplink = network.cables.get(0);

  @Test
  void bothEndsTellOfAnOutageOnceItIsOver() {
    network.timeline.runFor(Duration.ofSeconds(1));
    Tap links = hq.watch("SELECT @origin, event, subject, level FROM _events");
    uplink.goDark();
    network.timeline.runFor(Duration.ofMinutes(2));
    assertThat(links.rows)
        .containsExactly(
            Reading.of(
                "@origin", "hub", "event", "link_down", "subject", "site", "level", "warning"));

    uplink.heal();
    network.timeline.runFor(Duration.ofMinutes(1));
    assertThat(links.rows.stream().map(row -> row.get("@origin") + " " + row.get("event")))
        .hasSize(4)
        .containsSubsequence("hub link_down", "hub link_up")
        .containsSubsequence("site link_down", "site link_up");
  }

  @Test
  void aFlappingLinkIsThinnedAndItsLastEventIsTrue() {
    for (int flap = 0; flap < 720; flap++) {
      uplink.reset();
      network.timeline.runFor(Duration.ofSeconds(5));
    }
    network.timeline.runFor(Duration.ofMinutes(6));

    Tap told = hq.query("SELECT event, skipped FROM _events WHERE @origin = 'site'");
    long skipped =
        told.rows.stream()
            .filter(row -> row.has("skipped"))
            .mapToLong(row -> row.getLong("skipped"))
            .sum();
    assertThat(told.rows).hasSizeBetween(20, 20 + 13);
    assertThat(told.rows.size() + skipped).isEqualTo(1 + 2 * 720);
    assertThat(told.column("event")).last().isEqualTo("link_up");
    assertThat(network.at("site").counter("events_skipped")).isEqualTo(skipped);
  }

  @Test
  void aSubscriberToEventsKeepsALinkWithinItsIdleBudget() {
    hq.sql("CREATE STREAM s (n INTEGER)");
    hq.watch("SELECT * FROM _events");
    long before = uplink.bytes;
    network.timeline.runFor(Duration.ofHours(1));
    assertThat(uplink.bytes - before).isLessThan(10_000);
  }

  @Test
  void aClientCannotPublishEvents() {
    List<Frame> answers = new ArrayList<>();
    Frame.Builder forged = Frame.newBuilder();
    forged.getPublishBuilder().setStream("_events").setPublisher(1).setSequence(1);
    network.at("hq").crash(true);
    network.at("hq").start();
    network
        .at("hq")
        .connect(
            new Life(network.timeline, 0),
            new Cable(Duration.ZERO, 1),
            Effort.FAST,
            transport -> {
              transport.send(Message.of(Frame.newBuilder().setHello(Protocol.hello())));
              transport.send(Message.of(forged, Batch.of(List.of(Reading.of("event", "forged")))));
              return new Transport.Listener() {
                @Override
                public void onMessage(Message message, int wireBytes) {
                  answers.add(message.frame());
                }

                @Override
                public void onWritable() {}

                @Override
                public void onClosed(String reason) {}
              };
            },
            reason -> {});
    network.timeline.runFor(Duration.ofSeconds(1));

    assertThat(answers.get(1).getNotStored().getReason()).contains("only brokers publish");
    assertThat(hq.query("SELECT * FROM _events").column("event")).doesNotContain("forged");
  }
}

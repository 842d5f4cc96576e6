package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.session.Feed;
import dev.sluice.broker.mqtt.session.Feeds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The MQTT server's ceilings on memory and connections. */
class MqttCeilingsTest extends MqttSite {
  @Test
  void retainedValuesHaveACeilingAndExpiredOnesMakeRoom() {
    Gadget publisher = gadget("publisher").connect();
    String large = "x".repeat(400_000);

    publisher.publish("a", large, true, 10).publish("b", large, true, Packet.UNSET);
    publisher.publish("c", large, true, Packet.UNSET).publish("b", large, true, Packet.UNSET);
    pass(11);
    publisher.publish("c", large, true, Packet.UNSET);

    assertThat(publisher.receipts)
        .containsExactly(
            Reason.SUCCESS, Reason.SUCCESS, Reason.QUOTA_EXCEEDED, Reason.SUCCESS, Reason.SUCCESS);
  }

  @Test
  void sessionsAndSubscriptionsHaveACeilingThatKeepsNoKnownClientOut() {
    Gadget known = gadget("known").connect();
    Gadget last;
    int count = 0;
    do {
      last = gadget("device " + count++).connect();
      last.vanish();
    } while (last.connAck.reason() == Reason.SUCCESS);

    assertThat(last.connAck.reason()).isEqualTo(Reason.QUOTA_EXCEEDED);
    assertThat(known.connect().connAck.sessionPresent()).isTrue();
    assertThat(known.subscribe("/".repeat(100), 1).subAck.reasons())
        .containsExactly(Reason.QUOTA_EXCEEDED);

    Gadget passing = mortal("passing", 0);
    passing.expirySeconds = 0;
    assertThat(passing.connect().subscribe("t", 1).subAck.reasons())
        .containsExactly(Reason.GRANTED_QOS_1);
    known.will = passing.will;
    assertThat(known.connect().connAck.sessionPresent()).isTrue();
  }

  @Test
  void sessionsThatReturnTogetherShareWhatTheyReadBack() {
    List<Gadget> crowd = IntStream.range(0, 100).mapToObj(i -> gadget("device " + i)).toList();
    crowd.forEach(each -> each.connect().subscribe("t", 1).vanish());
    gadget("publisher").connect().publish("t", "x".repeat(1000));
    pass(1);

    crowd.forEach(Gadget::dial);
    pass(10);

    assertThat(crowd).allSatisfy(each -> assertThat(each.messages).hasSize(1));
    assertThat(crowd.stream().map(each -> each.messages.get(0).payload()).distinct().count())
        .as("copies of the payload")
        .isLessThan(crowd.size() / 4);
  }

  @Test
  void largeMessagesWithNoRoomWaitInTheLogAndKeepTheirOrder() {
    List<Gadget> crowd = IntStream.range(0, 5).mapToObj(i -> gadget("device " + i)).toList();
    for (int i = 0; i < crowd.size(); i++) {
      crowd.get(i).receiveMaximum = 1;
      crowd.get(i).connect().subscribe(i < 3 ? "t" : "$share/" + i + "/t", i % 3);
    }
    Devices devices = new Devices(network, "site");
    List<String> sent =
        IntStream.range(0, 12).mapToObj(i -> i + "x".repeat(i % 3 * 500_000)).toList();
    sent.forEach(payload -> devices.send("t", payload).flush());
    pass(60);

    assertThat(crowd).allMatch(each -> each.payloads().equals(sent));
  }

  @Test
  void aFeedThatIsRefusedForNowKeepsItsPlace() {
    Scarce feeds = new Scarce();
    site.mqtt().setFeeds(feeds);
    Gadget device = gadget("device").connect().subscribe("$fed", 1);

    feeds.isBusy = true;
    assertThat(device.subscribe("$fed", 1).subAck.reasons()).allMatch(Reason::isError);
    feeds.isBusy = false;
    device.connect();
    pass(1);

    assertThat(feeds.cursors).containsExactly("none", "place", "place");
  }

  /** Feeds that bring nothing, and note where each is asked to start. */
  private static final class Scarce implements Feeds, Feed {
    final List<String> cursors = new ArrayList<>();
    boolean isBusy;

    @Override
    public boolean serves(String filter) {
      return true;
    }

    @Override
    public Predicate<String> readableBy(Principal principal) {
      return topic -> true;
    }

    @Override
    public Feed open(Request request, Sink sink) {
      cursors.add(request.cursor() == null ? "none" : new String(request.cursor(), UTF_8));
      if (isBusy) {
        sink.onRefused(Reason.SERVER_BUSY, "too many queries");
      } else {
        sink.onOpened("place".getBytes(UTF_8));
      }
      return this;
    }

    @Override
    public void resume() {}

    @Override
    public void close() {}
  }

  @Test
  void aClientPastTheLimitOfConnectionsIsToldThatTheServerIsBusy() {
    network = new Simulation(1, Limits.of(8 << 20, 0));
    site = network.machine("few files");
    List<Gadget> all =
        IntStream.range(0, 17).mapToObj(i -> gadget("device " + i).connect()).toList();

    assertThat(all.get(15).connAck.reason()).isEqualTo(Reason.SUCCESS);
    assertThat(all.get(16).connAck.reason()).isEqualTo(Reason.SERVER_BUSY);
  }
}

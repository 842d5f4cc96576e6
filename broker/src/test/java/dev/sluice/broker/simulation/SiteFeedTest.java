package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.store.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code $site/} subscriptions at a backbone broker, hq, and its two edges. */
class SiteFeedTest {
  private static final Duration A_WHILE = Duration.ofSeconds(20);

  private final Simulation network = new Simulation(1, Simulation.ROOMY);
  private final Timeline timeline = network.timeline;
  private final Machine hq = network.backbone("hq");
  private final Machine north = network.edge("north");
  private final Machine south = network.edge("so/uth");
  private final Cable toNorth = network.link(north, hq, 1);

  @BeforeEach
  void converge() {
    network.link(south, hq, 1);
    network.converge();
    List.of(hq, north, south).forEach(site -> store(site, retained("a/b", site.name)));
  }

  private static Message retained(String topic, String payload) {
    return new Message(topic, payload.getBytes(UTF_8), 1, true, Message.NO_PROPERTIES, 0);
  }

  private void store(Machine site, Message message) {
    site.core().mqtt().store(message, outcome -> assertThat(outcome.refusal()).isNull());
    timeline.runFor(Duration.ofSeconds(1));
  }

  private Mirror subscribe(Machine at, String filter) {
    return settled(new Mirror(timeline, at, filter));
  }

  private Mirror settled(Mirror mirror) {
    mirror.reconnect();
    timeline.runFor(A_WHILE);
    return mirror;
  }

  @Test
  void aBackboneReadsEverySiteAndAnEdgeOnlyItself() {
    assertThat(subscribe(hq, "$site/#").values)
        .containsOnlyKeys("$site/hq/a/b", "$site/north/a/b", "$site/so%2Futh/a/b");
    assertThat(subscribe(hq, "$site/so%2Futh/a/+").values).containsOnlyKeys("$site/so%2Futh/a/b");
    assertThat(subscribe(north, "$site/+/#").values).containsOnlyKeys("$site/north/a/b");
    assertThat(subscribe(north, "$site/hq/#").values).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$site/+/#",
        "$site/north/b/#",
        "$sql/SELECT * FROM '+/b'",
        "$sql/SELECT * FROM s"
      })
  void aClientGetsNothingBeyondItsGrants(String filter) {
    Mirror greedy = new Mirror(timeline, hq, filter);
    Mirror modest = new Mirror(timeline, hq, "$site/north/a/#");
    greedy.principal = Principal.of("app", List.of(Grant.of(Action.SUBSCRIBE, "a/#")));
    modest.principal = greedy.principal;
    assertThat(settled(greedy).refusal).isEqualTo(Reason.NOT_AUTHORIZED);
    assertThat(greedy.values).isEmpty();
    assertThat(settled(modest).values).containsOnlyKeys("$site/north/a/b");
  }

  @Test
  void aStalledLinkDelaysNoSubackForLongAndLosesNothingThatFollowsIt() {
    toNorth.stalledUntilNanos = timeline.nanos() + A_WHILE.toNanos();
    Mirror mirror = new Mirror(timeline, hq, "$site/north/#").reconnect();
    assertThat(timeline.runUntil(mirror::isSubscribed, A_WHILE.dividedBy(2))).isTrue();
    store(north, retained("c", "meanwhile").unretained());
    timeline.runFor(A_WHILE.multipliedBy(2));
    assertThat(mirror.live).extracting(Mirror::text).containsOnlyOnce("meanwhile");
    assertThat(mirror.values).containsOnlyKeys("$site/north/a/b");
  }

  @ParameterizedTest
  @ValueSource(ints = {-3, 0, 3})
  void aMessageLastsAsLongAsItShouldWhateverItsSitesClockSays(int hoursAhead) {
    north.setClockError(Duration.ofHours(hoursAhead));
    long northNanos = Life.START_NANOS + Duration.ofHours(hoursAhead).toNanos();
    store(north, retained("brief", "old").lasting(600, () -> northNanos + timeline.nanos()));
    Mirror mirror = subscribe(hq, "$site/north/brief");
    store(north, retained("brief", "new").lasting(600, () -> northNanos + timeline.nanos()));
    timeline.runFor(A_WHILE);
    assertThat(List.of(mirror.retained.get(0), mirror.live.get(0)))
        .extracting(message -> message.secondsLeft(() -> Life.START_NANOS + timeline.nanos()))
        .allSatisfy(seconds -> assertThat(seconds).isBetween(550L, 600L));
  }

  @Test
  void aSiteCannotMakeAPacketThatBreaksTheProtocol() {
    Mirror mirror = subscribe(hq, "$site/north/x/#");
    byte[] payload = {1};
    store(north, new Message("x/#", payload, 1, false, Message.NO_PROPERTIES, 0));
    store(north, new Message("x/qos", payload, 3, false, Message.NO_PROPERTIES, 0));
    store(north, new Message("x/alias", payload, 1, false, new byte[] {0x23, 0, 1}, 0));
    store(north, new Message("x/cut", payload, 1, false, new byte[] {0x03, 0, 9}, 0));
    store(north, new Message("x/\n", payload, 1, false, Message.NO_PROPERTIES, 0));
    store(north, new Message("x/text", payload, 1, false, new byte[] {0x03, 0, 1, -1}, 0));
    store(north, new Message("x/good", payload, 1, false, new byte[] {0x01, 0}, 0));
    timeline.runFor(A_WHILE);
    assertThat(mirror.live).extracting(Message::topic).containsExactly("$site/north/x/good");
    assertThat(hq.counter("mqtt_site_messages_skipped")).isEqualTo(6);
  }

  @Test
  void aDeletionThatExpiredUnreadStillComes() {
    new Desk(network, hq).sql("CREATE STREAM '#' WITH (retention = '1 minute')");
    List.of("a/a", "a/c", "long gone").forEach(topic -> store(north, retained(topic, "kept")));
    store(north, retained("long gone", ""));
    Mirror mirror = subscribe(hq, "$site/north/#");
    mirror.leave();
    store(north, retained("a/b", ""));
    timeline.runFor(Duration.ofMinutes(30));
    north.crash(false);
    north.start();
    timeline.runFor(A_WHILE);
    mirror.retained.clear();

    assertThat(settled(mirror).live).isEmpty();
    assertThat(mirror.retained).extracting(Mirror::text).containsExactly("kept", "", "kept");
    assertThat(mirror.values).containsOnlyKeys("$site/north/a/a", "$site/north/a/c");
  }

  @Test
  void valuesComeAgainWhenTheirChangesHaveExpired() {
    new Desk(network, hq).sql("CREATE STREAM '#' WITH (retention = '1 minute')");
    Mirror mirror = subscribe(hq, "$site/north/#");
    mirror.leave();
    store(north, retained("a/b", "changed"));
    timeline.runFor(Duration.ofMinutes(30));
    assertThat(settled(mirror).live).isEmpty();
    assertThat(mirror.values).containsEntry("$site/north/a/b", "changed");
  }
}

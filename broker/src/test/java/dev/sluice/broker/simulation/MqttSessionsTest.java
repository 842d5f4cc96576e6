package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.MqttState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What MQTT promises over time, across crashes, at its ceilings and under grants. */
class MqttSessionsTest {
  private Simulation network = new Simulation(1, Limits.forHeap(8 << 20));
  private Machine site = network.machine("site");

  @Test
  void aSilentClientIsClosedAfterOneAndAHalfKeepAlives() {
    Gadget watcher = gadget("watcher").connect().subscribe("will", 1);
    Gadget quiet = mortal("quiet", 0);
    quiet.keepAliveSeconds = 100;
    quiet.connect();

    pass(149);
    quiet.send(new Packet.Ping());
    pass(149);
    assertThat(quiet.isConnected()).isTrue();
    pass(2);

    assertThat(quiet.disconnect.reason()).isEqualTo(Reason.KEEP_ALIVE_TIMEOUT);
    assertThat(watcher.payloads()).containsExactly("quiet");
  }

  @Test
  void aSessionExpiresOnTimeThoughTheBrokerRestarts() {
    Gadget early = gadget("early");
    Gadget late = gadget("late");
    for (Gadget each : List.of(early, late)) {
      each.expirySeconds = 1000;
      each.connect().subscribe("t", 1).vanish();
    }

    pass(500);
    restart();
    pass(490);
    assertThat(early.connect().connAck.sessionPresent()).isTrue();
    pass(20);

    assertThat(site.counter("mqtt_sessions")).isOne();
    assertThat(late.connect().connAck.sessionPresent()).isFalse();
  }

  @Test
  void theBrokersCeilingEndsSessionsOfEveryKindSavedOnesToo() {
    Gadget stale = gadget("stale");
    Gadget saved = gadget("saved");
    Gadget old = gadget("old");
    List.of(stale, saved, old).forEach(each -> each.version = Version.V3_1_1);
    stale.connect().vanish();
    pass(600);
    saved.connect().vanish();
    pass(500);

    site.maxSessionExpirySeconds = 1000;
    restart();
    pass(490);
    assertThat(site.counter("mqtt_sessions")).isOne();
    pass(20);
    assertThat(site.counter("mqtt_sessions")).isZero();

    gadget("staying").connect();
    old.connect().vanish();
    Gadget prolonging = gadget("prolonging");
    prolonging.expirySeconds = 10;
    prolonging.connect().send(new Packet.Goodbye(false, Packet.NEVER));
    pass(990);
    assertThat(site.counter("mqtt_sessions")).isEqualTo(3);
    pass(20);
    assertThat(site.counter("mqtt_sessions")).isOne();
    assertThat(old.connect().connAck.sessionPresent()).isFalse();
  }

  @Test
  void aDelayedWillWaitsForTheDelayOrTheSessionsEndAndAReturnCancelsIt() {
    Gadget watcher = gadget("watcher").connect().subscribe("will", 1);
    Gadget returning = mortal("returning", 60);
    Gadget fresh = mortal("fresh", 60);
    Gadget brief = mortal("brief", 60);
    brief.expirySeconds = 30;
    List.of(returning, fresh, brief, mortal("gone", 60)).forEach(each -> each.connect().vanish());

    pass(20);
    assertThat(watcher.payloads()).isEmpty();
    returning.connect();
    fresh.cleanStart = true;
    fresh.connect();
    pass(35);
    assertThat(watcher.payloads()).containsExactly("fresh", "brief");
    pass(1000);

    assertThat(watcher.payloads()).containsExactly("fresh", "brief", "gone");
  }

  @Test
  void willsOfThoseConnectedAtACrashArePublishedOnceAfterIt() {
    Gadget watcher = gadget("watcher").connect().subscribe("will", 1);
    Gadget clean = mortal("clean", 0);
    clean.expirySeconds = 0;
    mortal("polite", 0).connect().send(new Packet.Goodbye(false, Packet.UNSET));
    mortal("delayed", 60).connect();
    clean.connect();
    pass(1);

    restart();
    watcher.connect();
    pass(30);
    assertThat(watcher.payloads()).containsExactly("clean");
    restart();
    watcher.connect();
    pass(35);

    assertThat(watcher.payloads()).containsExactly("clean", "delayed");
  }

  @Test
  void messagesExpireWhileTheyWaitAndSayWhatTheyHaveLeft() {
    Gadget away = gadget("away");
    away.connect().subscribe("t/+", 1).vanish();
    gadget("publisher")
        .connect()
        .publish("t/short", "short", true, 10)
        .publish("t/long", "long", true, 100);

    pass(40);
    restart();
    Gadget newcomer = gadget("newcomer").connect().subscribe("t/+", 1);
    away.connect();
    pass(1);

    for (Gadget each : List.of(away, newcomer)) {
      assertThat(each.payloads()).containsExactly("long");
      assertThat(each.messages.get(0).expirySeconds()).isEqualTo(60);
    }
  }

  @Test
  void messagesInFlightKeepTheirIdsAcrossACrash() {
    Gadget publisher = gadget("publisher").connect().publish("t", "kept", true, Packet.UNSET);
    Gadget slow = gadget("slow");
    slow.answers = false;
    slow.connect().subscribe("t", 1);
    publisher.publish("t", "live");
    slow.await(() -> slow.messages.size() == 2);

    restart();
    slow.connect().await(() -> slow.messages.size() == 4);

    assertThat(slow.payloads()).containsExactly("kept", "live", "kept", "live");
    assertThat(slow.messages).extracting(Packet.Publish::id).containsExactly(1, 2, 1, 2);
    assertThat(slow.messages)
        .extracting(Packet.Publish::duplicate)
        .containsExactly(false, false, true, true);
    assertThat(slow.messages)
        .extracting(Packet.Publish::retain)
        .containsExactly(true, false, true, false);
  }

  @Test
  void aFewMessagesAmongManyCostAnAbsentSessionAFewReads() {
    Gadget rare = gadget("rare");
    rare.connect().subscribe("rare", 1).vanish();
    Devices others = new Devices(network, "site");
    for (int i = 0; i < 3; i++) {
      IntStream.range(0, 30_000).forEach(n -> others.send("common", "x"));
      others.send("rare", "#" + i).flush();
    }
    pass(1);
    restart();

    rare.connect().await(() -> rare.messages.size() == 3);

    assertThat(site.counter("log_reads")).isLessThanOrEqualTo(3);
  }

  @Test
  void aLongBacklogOutgrowsPacketIdsAndMemoryButIsWhole() {
    Gadget away = gadget("away");
    away.receiveMaximum = Packet.MAX_ID;
    away.connect().subscribe("t", 1).vanish();
    Devices devices = new Devices(network, "site");
    List<String> sent = IntStream.range(0, 70_000).mapToObj(String::valueOf).toList();
    for (int first = 0; first < sent.size(); first += 10_000) {
      sent.subList(first, first + 10_000).forEach(payload -> devices.send("t", payload));
      devices.flush();
    }
    restart();

    away.connect().await(() -> away.messages.size() >= sent.size());

    assertThat(away.payloads()).isEqualTo(sent);
  }

  @Test
  void retainedValuesOutliveTheLogsTrimmingAndAnAbsentSessionGetsWhatIsLeft() {
    site.budgetBytes = 20_000;
    restart();
    Gadget away = gadget("away");
    away.connect().subscribe("t", 1).vanish();
    Gadget publisher = gadget("publisher").connect().publish("kept", "value", true, Packet.UNSET);
    IntStream.range(0, 1000).forEach(i -> publisher.publish("t", "message " + i));
    restart();

    Gadget newcomer = gadget("newcomer").connect().subscribe("kept", 1);
    away.connect();
    pass(60);

    assertThat(newcomer.payloads()).containsExactly("value");
    assertThat(away.payloads()).doesNotContain("message 0").endsWith("message 999");
    assertThat(site.counter("mqtt_ranges_missed")).isPositive();
  }

  @Test
  void aLogThatHasLostItsEndStillServesItsSessions() {
    Gadget publisher = gadget("publisher").connect().publish("t", "first");
    Gadget watcher = gadget("watcher").connect().subscribe("t", 1);
    MemoryStore older = site.backUp();
    publisher.publish("t", "lost");
    pass(1);
    site.crash(true);
    site.loseAllSince(older);
    site.start();

    publisher.connect().publish("t", "after");
    watcher.connect();
    pass(1);

    assertThat(watcher.payloads()).containsExactly("lost", "after");
  }

  @Test
  void aFullDiskRefusesMessagesButServesThoseThatItHas() {
    Gadget away = gadget("away");
    away.connect().subscribe("t", 1).vanish();
    Gadget modern = gadget("modern").connect().publish("t", "before");
    Gadget older = gadget("older");
    older.version = Version.V3_1_1;

    site.disk().failWrites(true);
    modern.publish("t", "refused");
    older.connect().publish("t", "again");
    away.connect().await(() -> away.messages.size() == 1);
    assertThat(older.receipts).isEmpty();
    site.disk().failWrites(false);
    older.connect();
    pass(1);
    modern.publish("t", "after");
    pass(1);

    assertThat(modern.receipts)
        .containsExactly(Reason.SUCCESS, Reason.QUOTA_EXCEEDED, Reason.SUCCESS);
    assertThat(away.payloads()).containsExactly("before", "again", "after");
  }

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
  void aClientPastTheLimitOfConnectionsIsToldThatTheServerIsBusy() {
    network = new Simulation(1, Limits.of(8 << 20, 0));
    site = network.machine("few files");
    List<Gadget> all =
        IntStream.range(0, 17).mapToObj(i -> gadget("device " + i).connect()).toList();

    assertThat(all.get(15).connAck.reason()).isEqualTo(Reason.SUCCESS);
    assertThat(all.get(16).connAck.reason()).isEqualTo(Reason.SERVER_BUSY);
  }

  @Test
  void seekingAmongRetainedValuesFindsWhatAScanWould() {
    SplittableRandom random = new SplittableRandom(1);
    SortedSet<String> topics = new TreeSet<>();
    for (int i = 0; i < 300; i++) {
      String topic = path(random, "", "a", "a-", "a0", "b", "$a");
      if (!topic.isEmpty() && topics.add(topic)) {
        site.mqtt().store(new Message(topic, new byte[1], 0, true, new byte[0], 0), outcome -> {});
      }
    }
    pass(1);

    for (int i = 0; i < 2000; i++) {
      String text =
          path(random, "", "a", "a-", "a0", "ab", "$a", "+", "+")
              + (random.nextInt(3) == 0 ? "/#" : "");
      TopicFilter filter = text.isEmpty() ? TopicFilter.ALL : TopicFilter.of(text);
      Retained retained = site.mqtt().retained();
      Stream<String> found =
          Stream.iterate(
                  retained.next(filter, null),
                  Objects::nonNull,
                  last -> retained.next(filter, last.message().topic()))
              .map(value -> value.message().topic());
      assertThat(found).as(text).isEqualTo(topics.stream().filter(filter::matches).toList());
    }
  }

  @Test
  void aSessionThatEndsLeavesNothingOnDisk() {
    List<Log> logs = new ArrayList<>();
    site.onStart(logs::add);
    Gadget brief = mortal("brief", 5);
    brief.expirySeconds = 10;
    brief
        .connect()
        .subscribe("a", 1)
        .subscribe("$share/g/a", 1)
        .publish("a", "x", true, Packet.UNSET);
    brief.publish("a", "", true, Packet.UNSET).vanish();

    pass(20);
    restart();

    assertThat(logs.get(0).remembered().keySet())
        .filteredOn(key -> key.startsWith("mqtt/"))
        .containsExactly("mqtt/checkpoint");
  }

  @Test
  void recordsOfANewerFormatAreRefused() {
    List<Log> logs = new ArrayList<>();
    site.onStart(logs::add);
    restart();
    logs.get(0)
        .remember(
            "mqtt/checkpoint",
            MqttState.Checkpoint.newBuilder().setFormat(2).build().toByteArray());
    pass(1);
    restart();

    assertThatThrownBy(() -> Records.checkFormat(logs.get(1))).hasMessageContaining("format 2");
  }

  @Test
  void oneClientIdUnderTwoNamesIsTwoSessions() {
    site = network.backbone("guarded");
    site.gate().setAccounts(List.of(account("owner", "#"), account("other", "#")));
    Gadget owner = as("owner").connect().subscribe("t", 1);
    Gadget other = as("other").connect().publish("t", "x");
    pass(1);

    assertThat(other.connAck.sessionPresent()).isFalse();
    assertThat(other.payloads()).isEmpty();
    assertThat(owner.payloads()).containsExactly("x");
    assertThat(as("stranger").connect().connAck.reason())
        .isEqualTo(Reason.BAD_USER_NAME_OR_PASSWORD);
  }

  @Test
  void aNarrowedGrantEndsTheConnectionItsWillAndWhatWasQueuedUnderIt() {
    site = network.backbone("guarded");
    Account admin = account("admin", "#");
    site.gate().setAccounts(List.of(admin, account("device", "#")));
    Gadget publisher = as("admin").connect().subscribe("will", 1);
    Gadget device = as("device");
    device.will = mortal("device", 0).will;
    device
        .connect()
        .subscribe("open/#", 1)
        .subscribe("secret/#", 1)
        .subscribe("$share/g/secret/#", 1);

    site.gate().setAccounts(List.of(admin, account("device", "open/#")));
    device.await(() -> device.disconnect != null);
    assertThat(device.disconnect.reason()).isEqualTo(Reason.NOT_AUTHORIZED);
    publisher.publish("secret/a", "secret").publish("open/a", "open");
    assertThat(device.connect().connAck.reason()).as("its will").isEqualTo(Reason.NOT_AUTHORIZED);
    device.will = null;
    device.connect().publish("secret/a", "forged").subscribe("+/a", 1);
    pass(1);

    assertThat(device.payloads()).containsExactly("open");
    assertThat(device.receipts).containsExactly(Reason.NOT_AUTHORIZED);
    assertThat(device.subAck.reasons()).containsExactly(Reason.NOT_AUTHORIZED);
    assertThat(publisher.payloads()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"%s/#", "$share/g/%s/#", "$site/+/%s/#", "$sql/SELECT @payload FROM '%s/%%23'"})
  void whatWasInFlightIsSentAgainOnlyUnderTheGrantsOfNow(String filter) {
    site = network.backbone("guarded");
    Account admin = account("admin", "#");
    site.gate().setAccounts(List.of(admin, account("device", "#")));
    Gadget device = as("device");
    device.answers = false;
    device
        .connect()
        .subscribe(filter.formatted("secret"), 1)
        .subscribe(filter.formatted("open"), 1);
    as("admin").connect().publish("secret/a", "secret").publish("open/a", "open");
    device.await(() -> device.messages.size() == 2).vanish();
    device.messages.clear();

    site.gate().setAccounts(List.of(admin, account("device", "open/#")));
    // A feed that is refused ends the first connection.
    for (int i = 0; i < 2; i++) {
      device.connect();
      pass(10);
    }

    assertThat(device.payloads()).isNotEmpty().allMatch(payload -> payload.contains("open"));
  }

  @Test
  void aDelayedWillDiesWithItsClientsToken() {
    site = network.backbone("guarded");
    Account admin = account("admin", "#");
    site.gate().setAccounts(List.of(admin, account("kept", "#"), account("revoked", "#")));
    Gadget watcher = as("admin").connect().subscribe("will", 1);
    for (String name : List.of("kept", "revoked")) {
      Gadget device = mortal(name, 60);
      device.token = name;
      device.connect().vanish();
    }
    pass(10);

    site.gate().setAccounts(List.of(admin, account("kept", "#")));
    pass(100);

    assertThat(watcher.payloads()).containsExactly("kept");
  }

  private static String path(SplittableRandom random, String... levels) {
    return String.join(
        "/", random.ints(random.nextInt(1, 5), 0, levels.length).mapToObj(i -> levels[i]).toList());
  }

  private static Account account(String name, String filter) {
    List<Grant> grants =
        List.of(Grant.of(Grant.Action.PUBLISH, filter), Grant.of(Grant.Action.SUBSCRIBE, filter));
    return new Account(
        Account.Kind.TOKEN, name, Secrets.hashToken(name.getBytes(UTF_8)), grants, false);
  }

  private Gadget as(String name) {
    Gadget gadget = gadget("one id for all");
    gadget.token = name;
    return gadget;
  }

  private Gadget gadget(String id) {
    return new Gadget(network, site, id);
  }

  /** Returns one whose will gives its id. */
  private Gadget mortal(String id, long delaySeconds) {
    Gadget gadget = gadget(id);
    gadget.will =
        new Packet.Will(Gadget.message("will", id, 1, false, 0, Packet.UNSET), delaySeconds);
    return gadget;
  }

  private void restart() {
    site.crash(false);
    site.start();
  }

  private void pass(int seconds) {
    network.timeline.runFor(Duration.ofSeconds(seconds));
  }
}

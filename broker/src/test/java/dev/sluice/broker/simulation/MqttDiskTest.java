package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.proto.wire.MqttState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What MQTT sessions keep across crashes, trimming and a full disk. */
class MqttDiskTest extends MqttSite {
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
  void aSharedMessageThatACrashLeftUnacknowledgedGoesToAnotherMember() {
    Gadget lasting = gadget("lasting");
    lasting.connect().subscribe("$share/g/t", 1).vanish();
    Gadget passing = gadget("passing");
    passing.expirySeconds = 0;
    passing.connect().subscribe("$share/g/t", 1);
    Gadget publisher = gadget("publisher").connect().publish("t", "acknowledged");
    pass(1);
    passing.answers = false;
    publisher.publish("t", "in flight");
    pass(1);
    assertThat(passing.payloads()).containsExactly("acknowledged", "in flight");

    restart();
    lasting.connect();
    pass(1);

    assertThat(lasting.payloads()).containsExactly("in flight");
  }

  @Test
  void aSharedMessageGoesBackToItsGroupThoughItsMemberExpiresOnlyAfterARestart() {
    Gadget lasting = gadget("lasting");
    lasting.connect().subscribe("$share/g/t", 1).vanish();
    Gadget brief = gadget("brief");
    brief.expirySeconds = 60;
    brief.answers = false;
    brief.connect().subscribe("$share/g/t", 1);
    gadget("publisher").connect().publish("t", "in flight");
    brief.await(() -> brief.messages.size() == 1);

    restart();
    lasting.connect();
    pass(50);
    assertThat(lasting.payloads()).isEmpty();
    pass(20);

    assertThat(lasting.payloads()).containsExactly("in flight");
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
  void aSessionThatEndsLeavesNothingOfItsOwnOnDisk() {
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
        .containsExactlyInAnyOrder("mqtt/checkpoint", "mqtt/deleted/a");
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
}

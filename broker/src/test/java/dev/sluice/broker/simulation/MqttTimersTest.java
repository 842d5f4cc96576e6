package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What MQTT does as time passes: keep-alives, expiry and wills. */
class MqttTimersTest extends MqttSite {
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
}

package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.mqtt.packet.Reason;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MQTT sessions and wills under credentials that change. */
class MqttGrantsTest extends MqttSite {
  @Test
  void oneClientIdUnderTwoNamesIsTwoSessions() {
    site = network.backbone("guarded");
    site.setAccounts(List.of(account("owner", "#"), account("other", "#")));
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
    site.setAccounts(List.of(admin, account("device", "#")));
    Gadget publisher = as("admin").connect().subscribe("will", 1);
    Gadget device = as("device");
    device.will = mortal("device", 0).will;
    device
        .connect()
        .subscribe("open/#", 1)
        .subscribe("secret/#", 1)
        .subscribe("$share/g/secret/#", 1);

    site.setAccounts(List.of(admin, account("device", "open/#")));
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
    site.setAccounts(List.of(admin, account("device", "#")));
    Gadget device = as("device");
    device.answers = false;
    device
        .connect()
        .subscribe(filter.formatted("secret"), 1)
        .subscribe(filter.formatted("open"), 1);
    as("admin").connect().publish("secret/a", "secret").publish("open/a", "open");
    device.await(() -> device.messages.size() == 2).vanish();
    device.messages.clear();

    site.setAccounts(List.of(admin, account("device", "open/#")));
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
    site.setAccounts(List.of(admin, account("kept", "#"), account("revoked", "#")));
    Gadget watcher = as("admin").connect().subscribe("will", 1);
    for (String name : List.of("kept", "revoked")) {
      Gadget device = mortal(name, 60);
      device.token = name;
      device.connect().vanish();
    }
    pass(10);

    site.setAccounts(List.of(admin, account("kept", "#")));
    pass(100);

    assertThat(watcher.payloads()).containsExactly("kept");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWillDiesWithItsClientsCredentialThoughTheBrokerRestarts(boolean hadLeft) {
    site = network.backbone("guarded");
    Account admin = account("admin", "#");
    site.setAccounts(
        List.of(admin, account("kept", "#"), account("removed", "#"), account("narrowed", "#")));
    Gadget watcher = as("admin").connect().subscribe("will", 1);
    List<Gadget> devices = new ArrayList<>();
    for (String name : List.of("kept", "removed", "narrowed")) {
      Gadget device = mortal(name, 60);
      device.token = name;
      devices.add(device);
    }
    Identity.Client revoked = certificate("revoked", 1001, 1000);
    for (Identity.Client each :
        List.of(certificate("good", 1002, 1000), certificate("expired", 1003, 30), revoked)) {
      Gadget device = mortal(each.name(), 60);
      device.certificate = each;
      devices.add(device);
    }
    devices.forEach(hadLeft ? device -> device.connect().vanish() : Gadget::connect);
    pass(10);

    restart();
    site.setAccounts(List.of(admin, account("kept", "#"), account("narrowed", "other")));
    site.learn(network.authority.revoke(revoked));
    pass(1);
    restart();
    watcher.connect();
    pass(100);

    assertThat(watcher.payloads()).containsExactlyInAnyOrder("kept", "good");
  }

  private static Identity.Client certificate(String name, int serial, int lifeSeconds) {
    return new Identity.Client(
        name,
        List.of(Grant.ADMIN),
        List.of(),
        BigInteger.valueOf(serial),
        Authority.START.plusSeconds(lifeSeconds));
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
}

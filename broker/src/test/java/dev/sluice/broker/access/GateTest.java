package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.trust.Accounts;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.topic.TopicFilter;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class GateTest {
  private static final Instant END = Instant.parse("2037-01-01T00:00:00Z");
  private static final List<Grant> GRANTS =
      List.of(Grant.of(Action.SUBSCRIBE, "tele/+/a b%"), Grant.of(Action.SUBSCRIBE, "weather"));
  private static final String TOKEN = Secrets.newToken();
  private static final Account ANA =
      new Account(
          Account.Kind.TOKEN, "ana", Secrets.hashToken(TOKEN.getBytes(UTF_8)), GRANTS, false);
  private static final Account VALVE =
      new Account(Account.Kind.PASSWORD, "valve 1", Secrets.hashPassword("sésame"), GRANTS, false);

  private Instant now = END.minusSeconds(1);
  private final List<String> ended = new ArrayList<>();
  private final Gate gate =
      Gate.guarded(
          new Identity.Broker("north", false, BigInteger.ONE, END),
          () -> now,
          signed -> Optional.of(new Revocation(new BigInteger(signed.toStringUtf8()), "", signed)));

  GateTest() {
    gate.setAccounts(Accounts.parse(Accounts.text(List.of(ANA, VALVE))));
  }

  @Test
  void aTokenIsTakenOnlyOverTls() throws Denied {
    assertThat(gate.admit(mqtt(Entrance.SECURE, "any", TOKEN)).name()).isEqualTo("ana");
    assertDenied(mqtt(Entrance.PLAIN, "ana", TOKEN), "only over TLS");
  }

  @Test
  void aPasswordOpensLocalTopicsAndNothingElse() throws Denied {
    for (Entrance entrance : Entrance.values()) {
      Principal device = gate.admit(mqtt(entrance, "valve 1", "sésame"));

      assertThat(device.isLocalOnly()).isTrue();
      assertThat(device.maySubscribeTopics("tele/x/a b%")).isTrue();
      assertThat(device.maySubscribe("weather")).isFalse();
      assertThat(device.may(Action.SUBSCRIBE, Source.of(TopicFilter.of("tele/x/a b%")))).isFalse();
    }
    assertDenied(mqtt(Entrance.PLAIN, "valve 1", "sesame"), "wrong user name or password");
    assertDenied(mqtt(Entrance.PLAIN, "valve 2", "sésame"), "wrong user name or password");
    assertDenied(mqtt(Entrance.PLAIN, "valve 1", ""), "asks for a user name and a password");
    assertDenied(Proof.token(null, "sésame"), "no such token");
  }

  @Test
  void aHostThatKeepsGuessingAPasswordIsSlowedAndNoOtherIs() throws Denied {
    for (int i = 0; i < Guesses.BURST; i++) {
      assertDenied(mqtt(Entrance.PLAIN, "valve 1", "guess " + i), "wrong user name or password");
    }
    Proof right = mqtt(Entrance.PLAIN, "valve 1", "sésame");

    assertDenied(right, "too many wrong passwords");
    gate.admit(Proof.mqtt(Entrance.PLAIN, "elsewhere", null, "valve 1", "sésame".getBytes(UTF_8)));
    gate.admit(mqtt(Entrance.SECURE, "valve 1", TOKEN));

    now = now.plus(Guesses.INTERVAL);
    assertDenied(mqtt(Entrance.PLAIN, "valve 1", "one more"), "wrong user name or password");
    assertDenied(right, "too many wrong passwords");

    now = Instant.EPOCH;
    assertDenied(right, "too many wrong passwords");
    now = now.plus(Guesses.INTERVAL);
    assertThat(gate.admit(right).name()).as("after the clock was set back").isEqualTo("valve 1");
  }

  @Test
  void aDeviceWithAnOldPasswordLocksNoNeighbourOut() throws Denied {
    for (int i = 0; i < 2 * Guesses.BURST; i++) {
      assertDenied(mqtt(Entrance.PLAIN, "valve 1", "old"), "wrong user name or password");
    }

    assertThat(gate.admit(mqtt(Entrance.PLAIN, "valve 1", "sésame")).name()).isEqualTo("valve 1");
  }

  @Test
  void aHashIsNoSecret() {
    assertDenied(Proof.token(null, ANA.hash()), "no such token");
    assertDenied(mqtt(Entrance.PLAIN, "valve 1", VALVE.hash()), "wrong");
  }

  @Test
  void aCertificateHoldsOnlyForAClientAndWhereItSays() throws Denied {
    assertThat(gate.admit(Proof.token(client("north"), null)).maySubscribe("weather")).isTrue();
    assertDenied(Proof.token(client("south"), null), "is good at 'south', not at 'north'");
    assertDenied(Proof.token(client(), null), "is good at backbone brokers");
    assertDenied(
        Proof.token(new Identity.Broker("hq", true, BigInteger.TWO, END), TOKEN),
        "a broker's certificate lets no client in");
  }

  @Test
  void onlyThoseWhoseAccountChangedArePutOutAndOnlyOnce() throws Denied {
    watch(Proof.token(null, TOKEN));
    watch(mqtt(Entrance.PLAIN, "valve 1", "sésame"));

    gate.setAccounts(List.of(ANA.revoke(), VALVE));
    gate.review();

    assertThat(ended).singleElement().asString().contains("'ana' has been revoked");
    assertDenied(Proof.token(null, TOKEN), "has been revoked");
  }

  @Test
  void aRevocationBetweenAdmissionAndWatchingIsNotMissed() throws Denied {
    Principal pump = gate.admit(Proof.token(client("north"), null));

    gate.learn(ByteString.copyFromUtf8("10"));
    gate.watch(pump, ended::add);

    assertThat(ended).singleElement().asString().contains("'pump' has been revoked");
  }

  @Test
  void expiryEndsALiveConnection() throws Denied {
    watch(Proof.token(client("north"), null));

    now = END.plusSeconds(1);
    gate.review();

    assertThat(ended).singleElement().asString().contains("expired at " + END);
    assertDenied(Proof.token(client("north"), null), "expired");
  }

  @Property(seed = "1")
  void aStreamsPatternMatchesAsItsRegularExpressionDoes(
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(min = 1, max = 6) String pattern,
      @ForAll @Chars({'a', 'b'}) @StringLength(min = 1, max = 6) String stream) {
    assertThat(Grant.of(Action.PUBLISH, pattern).matchesStream(stream))
        .isEqualTo(Pattern.matches(pattern.replace("*", ".*"), stream));
  }

  private void watch(Proof proof) throws Denied {
    gate.watch(gate.admit(proof), ended::add);
  }

  private void assertDenied(Proof proof, String why) {
    assertThatThrownBy(() -> gate.admit(proof))
        .isInstanceOf(Denied.class)
        .hasMessageContaining(why);
  }

  private static Proof mqtt(Entrance entrance, String user, String password) {
    return Proof.mqtt(entrance, "here", null, user, password.getBytes(UTF_8));
  }

  private static Identity client(String... brokers) {
    return new Identity.Client("pump", GRANTS, List.of(brokers), BigInteger.TEN, END);
  }
}

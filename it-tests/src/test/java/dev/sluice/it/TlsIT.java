package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.cli.trust.Signer;
import dev.sluice.client.Publisher;
import dev.sluice.client.SluiceException;
import dev.sluice.client.Subscription;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.Address;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.tls.AuthorityTrust;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links, the SDK and the commands, at a broker that has credentials. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsIT {
  private static final String WEATHER = "SELECT * FROM weather";

  private Sandbox sandbox;
  private Trust trust;
  private Trust strangers;
  private Site hq;
  private String opsToken;

  @BeforeAll
  void startABroker(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    trust = Trust.init(sandbox, "authority");
    strangers = Trust.init(sandbox, "another-authority");
    hq = trust.site("hq", "--backbone").start();
    opsToken = trust.token("ops", "hq", "--admin");
  }

  @AfterAll
  void noTokenWasLogged() {
    sandbox.close();
    assertThat(hq.process().err()).doesNotContain(opsToken, "sluice_", "\tat ");
  }

  @Test
  void aGatewayThatBootsIn1970LinksAndItsReadingsArrive() {
    Site north = trust.site("north", "", hq.address()).under(MachineIT.in1970(sandbox)).start();
    trust.certificate("sensor", "--at north --publish weather");
    Run rows = hq.subscribe(WEATHER, "--login", "ops.login", "--from", "start");

    sandbox
        .sluice(
            Map.of("SLUICE_LOGIN", "sensor.login", "SLUICE_BROKER", north.address()),
            "pub",
            "weather")
        .type("{\"n\":7}\n")
        .exits(0);

    assertThat(Run.numbers(rows.untilRows(1).out(), "n")).containsExactly(7);
    rows.kill();
    north.process().kill();
  }

  @Test
  void theSdkIsRefusedWithNoTokenOrAWrongOne() {
    LoginFile good = trust.file("ops");

    assertThatThrownBy(() -> ThinPeer.connect(hq.address()))
        .hasMessageContaining("a client needs --login");
    assertRefused(new LoginFile(good.authority(), good.brokers(), "", null), "asks for a token");
    assertRefused(
        new LoginFile(good.authority(), good.brokers(), opsToken + "x", null), "no such token");
  }

  @Test
  void theSdkIsRefusedWhatItHasNoGrantFor() {
    trust.token("reader", "hq", "--subscribe notes");

    try (ThinPeer reader = trust.connect(hq, "reader")) {
      reader.subscribe("SELECT * FROM notes", reading -> {}).close();
      assertThatThrownBy(() -> reader.subscribe(WEATHER, reading -> {}))
          .hasMessageContaining("'reader' has no grant to subscribe to 'weather'");
      Publisher notes = reader.publisher("notes");
      notes.publish(Reading.of("n", 1));
      assertThatThrownBy(notes::flush).hasMessageContaining("has no grant to publish to 'notes'");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"token", "certificate"})
  void revokingEndsALiveConnectionAndTheSdkStopsTrying(String kind) {
    if (kind.equals("token")) {
      trust.token(kind, "hq", "--subscribe weather");
    } else {
      trust.certificate(kind, "--subscribe weather");
    }
    try (ThinPeer peer = trust.connect(hq, kind)) {
      Subscription live = peer.subscribe(WEATHER, reading -> {});

      trust.revoke(kind, "hq");

      assertRefused(trust.file(kind), "has been revoked");
      assertThatThrownBy(live::await)
          .isInstanceOf(SluiceException.class)
          .hasMessageContaining("has been revoked");
    }
  }

  @Test
  void aClientShowsItsTokenToNoBrokerButThoseOfItsLogin() {
    strangers.site("elsewhere", "--backbone");
    strangers.token("lost", "elsewhere", "--admin");
    trust.site("west", "");
    trust.token("western", "west", "--admin");

    assertRefused(strangers.file("lost"), "its certificate is from another authority");
    assertRefused(trust.file("western"), "it is the backbone 'hq', and this login is for 'west'");
  }

  @Test
  void aBrokerAtAHostThatItsCertificateLacksIsRefusedUntilThatIsRenewed() {
    trust.site("moved", "--backbone");
    trust.token("mover", "moved", "--admin");
    Run moved =
        sandbox.sluice(
            "broker",
            "--credentials=moved.credentials",
            "--listen=127.0.0.2:0",
            "--data=moved",
            "--http=off",
            "--mqtt=off");
    String address = Site.addressOf(moved);
    Site dialler = trust.site("dialler", "", address).start();

    dialler.process().untilSaid("not for 127.0.0.2");
    assertThat(
            sandbox.sluice("status", "--broker", address, "--login", "mover.login").exits(1).err())
        .contains("not for 127.0.0.2", "--replace --host 127.0.0.2");

    trust.run("broker moved --out @moved.credentials --backbone --replace --host 127.0.0.2");

    dialler.process().untilSaid("Linked to 'moved'").kill();
    moved.kill();
  }

  @Test
  void aDamagedFileLeavesTheEarlierCredentialsInForce() {
    String clients = sandbox.read("hq.credentials/clients");
    trust.connect(hq, "ops").close();

    sandbox.write("hq.credentials/clients", clients + "token oops " + opsToken + "\n");

    trust.connect(hq, "ops").close();
    hq.process().untilSaid("Kept the earlier credentials");
    sandbox.write("hq.credentials/clients", clients);
  }

  @Test
  void aLinkNeedsABrokersCertificateFromThisAuthorityInItsOwnName() throws Exception {
    strangers.site("stranger", "--backbone");
    trust.site("south", "");
    trust.certificate("client", "--admin");
    Own south = Own.parse(sandbox.read("south.credentials/broker.pem"));
    Own stranger = Own.parse(sandbox.read("stranger.credentials/broker.pem"));
    Claims old = new Claims(Claims.Role.EDGE, "old", List.of(), List.of());
    Own expired = signer().issue(old, List.of("localhost"), Instant.now().minusSeconds(60));

    assertThat(refusalOfLink("stranger", stranger)).contains("needs a broker's certificate");
    assertThat(refusalOfLink("client", trust.file("client").own()))
        .contains("a client's certificate makes no link");
    assertThat(refusalOfLink("east", south)).contains("good for no other name");
    assertThat(refusalOfLink("old", expired)).contains("expired at");
    assertThat(refusalOfLink("south", south)).isEmpty();
    trust.revoke("south", "hq");
    assertRefused(new LoginFile(authority(), List.of(), "", south), "lets no client in");
    assertThat(refusalOfLink("south", south)).contains("has been revoked");
  }

  @Test
  void aStrangerThatTrustsThisAuthorityIsStillRefusedInTheHandshake() {
    Programs.require("openssl");
    strangers.site("impostor", "--backbone");

    Run impostor =
        sandbox.shell(
            Map.of(),
            "exec openssl s_client -ign_eof -cert impostor.credentials/broker.pem -connect "
                + hq.address());

    assertThat(impostor.succeeds()).isFalse();
    assertThat(impostor.err()).contains("alert");
    hq.process().untilSaid("its certificate is from another authority");
  }

  @Test
  void tlsAndItsAbsenceAreEachToldOfTheOther() {
    Site plain = sandbox.broker("plain", hq.address());
    Site secured = trust.site("secured", "", plain.address()).start();

    plain.process().untilSaid("this broker speaks only TLS");
    secured.process().untilSaid("start it with --credentials too").kill();
    assertThatThrownBy(() -> trust.connect(plain, "ops")).hasMessageContaining("takes no login");
    plain.process().kill();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--listen", "--http", "--mqtt", "--mqtt-plain", "--mqtt-anonymous"})
  void noPortOpensOffLoopbackWithoutCredentials(String option) {
    Map<String, String> others =
        Map.of("SLUICE_LISTEN", "127.0.0.1:0", "SLUICE_HTTP", "off", "SLUICE_MQTT", "off");

    Run broker = sandbox.sluice(others, "broker", option, "0.0.0.0:0").exits(2);

    assertThat(broker.err()).contains("sluice trust broker");
    assertThat(broker.out()).isEmpty();
  }

  @Test
  void aBrokerRefusesCredentialsOfAnotherName() {
    Site renamed = sandbox.site("renamed").with("--credentials hq.credentials");

    assertThat(renamed.launch().exits(2).err()).contains("those of 'hq', not of 'renamed'");
  }

  private void assertRefused(LoginFile login, String why) {
    assertThatThrownBy(() -> Trust.connect(hq, login).close()).hasMessageContaining(why);
  }

  private List<X509Certificate> authority() {
    return trust.file("ops").authority();
  }

  private Signer signer() {
    return new Signer(
        Own.parse(
            sandbox.read("authority/authority.pem") + sandbox.read("authority/authority.key")));
  }

  /** Says Hello as a broker, and returns why that was refused, if it was. */
  private String refusalOfLink(String name, Own own) throws IOException, GeneralSecurityException {
    KeyStore keys = KeyStore.getInstance("JKS");
    keys.load(null, null);
    keys.setKeyEntry(name, own.key(), new char[0], new Certificate[] {own.certificate()});
    KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
    managers.init(keys, new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(
        managers.getKeyManagers(),
        new TrustManager[] {new AuthorityTrust(authority().get(0))},
        null);
    Address to = Address.toDial(hq.address());
    try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(to.host(), to.port())) {
      Frame.Builder hello =
          Frame.newBuilder()
              .setHello(
                  Protocol.hello().setBroker(name.hashCode()).setName(name).setToken(opsToken));
      new FrameWriter(Effort.FAST).write(Message.of(hello), socket.getOutputStream());
      return new FrameReader().read(socket.getInputStream()).frame().getRefused().getReason();
    }
  }
}

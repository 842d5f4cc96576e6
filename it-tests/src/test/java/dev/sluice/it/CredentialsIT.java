package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.access.Denied;
import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Proof;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Identities;
import dev.sluice.broker.trust.Keeper;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.tls.Pem;
import dev.sluice.readings.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code sluice trust}, and the files that it writes. */
class CredentialsIT extends OwnNetwork {
  private static final String HQ = "broker hq --out @hq.credentials ";
  private static final String ANA = "token ana --out @ana.login --credentials @hq.credentials ";

  @Test
  void everyFileIsItsOwnersAloneAndNoBrokerHoldsASecretOfAClient() throws IOException {
    Trust trust = Trust.init(sandbox, "authority");
    trust.site("hq", "--backbone");
    String token = trust.token("ana", "hq", "--admin");
    trust.certificate("pump", "--publish pumps");
    trust.run(0, "sesame\n", "password valve --credentials @hq.credentials --publish tele/%u/#");
    trust.revoke("pump", "hq");

    try (Stream<Path> files = Files.walk(sandbox.path(""))) {
      for (Path file : files.skip(1).toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
            .as("%s", file)
            .isEqualTo(Files.isDirectory(file) ? "rwx------" : "rw-------");
      }
    }
    assertThat(sandbox.read("hq.credentials/clients"))
        .contains("ana", "valve")
        .doesNotContain(token, "sesame");
    assertThat(sandbox.path("hq.credentials/authority.key")).doesNotExist();
    assertThat(trust.run("list --credentials @hq.credentials"))
        .containsPattern("hq +backbone +20")
        .containsPattern("pump +certificate +revoked")
        .containsPattern("valve +password .* publish:topic:tele/valve/#")
        .doesNotContain(token);
  }

  @Test
  void aBrokerIsAnEdgeForTenYearsUnlessToldOtherwise() {
    assertThat(Trust.init(sandbox, "authority").run(HQ)).contains("the edge 'hq'");

    Date end = Pem.certificates(sandbox.read("hq.credentials/broker.pem")).get(0).getNotAfter();
    OffsetDateTime tenYearsOn = OffsetDateTime.now(ZoneOffset.UTC).plusYears(10);
    assertThat(end.toInstant())
        .isBetween(tenYearsOn.minusDays(1).toInstant(), tenYearsOn.toInstant());
  }

  @Test
  void nothingIsOverwrittenUnlessAskedFor() {
    Trust trust = Trust.init(sandbox, "authority");
    List<String> commands =
        List.of(HQ, ANA + "--admin ", "certificate pump --out @pump.login --admin ");
    commands.forEach(trust::run);
    List<String> before = secrets();

    assertThat(trust.run(2, "", "init")).contains("--keep");
    trust.run("init --keep");
    for (String command : commands) {
      assertThat(trust.run(2, "", command)).contains("exists already");
      trust.run(command + "--keep");
    }
    assertThat(secrets()).isEqualTo(before);

    trust.run(HQ + "--replace");
    assertThat(secrets())
        .as("all but its certificate")
        .containsAll(before.subList(1, 5))
        .doesNotContain(before.get(0));
  }

  @Test
  void aRenewalKeepsTheRoleAndTheHostsUnlessGivenOthers() {
    Trust trust = Trust.init(sandbox, "authority");
    trust.run(HQ + "--backbone --host a.example --host 10.0.0.1");

    assertThat(trust.run("broker hq --out @elsewhere --replace"))
        .contains("backbone 'hq' at a.example, 10.0.0.1, localhost, 127.0.0.1, ::1, good");
    assertThat(trust.run(HQ + "--replace --host b.example"))
        .contains("backbone 'hq' at b.example, localhost");
    assertThat(trust.run(HQ + "--replace --edge")).contains("edge 'hq' at b.example, localhost");
    assertThat(trust.run(HQ + "--replace")).contains("edge 'hq'");
  }

  @Test
  void keepingARevokedTokenDoesNotBringItBack() {
    Trust trust = Trust.init(sandbox, "authority");
    trust.run(HQ);
    trust.run(ANA + "--admin");
    trust.revoke("ana", "hq");

    trust.run(ANA + "--admin --keep");

    assertThat(sandbox.read("hq.credentials/clients"))
        .contains("revoked token ana")
        .hasLineCount(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "broker a --authority @nowhere --out @a | 'sluice trust init' makes one",
        "broker a --host a.example:7400 --out @a | with no port",
        "broker a --host *.example.com --out @a | wildcard",
        "broker a --out @authority | no broker may hold",
        "broker a --days 0 --out @a | --days lies between",
        "certificate hq --admin --out @a | is a broker's name already",
        "token a --admin --out @a | --credentials",
        "token a --credentials @hq.credentials --out @a | say what it may do",
        "token a --credentials @hq.credentials --out @a --publish a/#/b | is no pattern",
        "token a --credentials @nowhere --out @a --admin | is no folder of credentials",
        "password a --credentials @hq.credentials --admin | may only --publish and --subscribe",
        "password a --credentials @hq.credentials --publish a/b | on standard input",
        "revoke nobody --credentials @hq.credentials | found no credentials of 'nobody'",
        "init --authority @a --certificate @hq.credentials/broker.pem --key @hq.credentials/broker.pem | is no authority's",
        "init --authority @a --certificate @authority/authority.pem --key @hq.credentials/broker.pem | not its certificate's"
      })
  void aMistakeIsNamedAndWritesNothing(String command, String complaint) {
    Trust trust = Trust.init(sandbox, "authority");
    trust.run(HQ);

    assertThat(trust.run(2, "", command)).contains(complaint);
    assertThat(sandbox.path("a")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "genrsa -traditional -out team.key 2048",
    "ecparam -genkey -name secp384r1 -out team.key"
  })
  void anExistingIntermediateAuthorityWorksAndBoundsItsCertificates(String makeKey) {
    Programs.require("openssl");
    sandbox
        .shell(
            Map.of(),
            """
            set -e
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=root \\
              -keyout root.key -out root.pem
            openssl %s
            openssl req -x509 -key team.key -subj /O=Example/CN=team -CA root.pem -CAkey root.key \\
              -days 20 -out team.pem
            cat root.pem >>team.pem
            """
                .formatted(makeKey))
        .exits(0);
    Trust trust = new Trust(sandbox, "authority");
    trust.run("init --certificate @team.pem --key @team.key");
    Site hq = trust.site("hq", "--backbone").start();
    trust.certificate("ana", "--admin");

    try (ThinPeer ana = trust.connect(hq, "ana")) {
      assertThat(ana.status().getName()).isEqualTo("hq");
    }
    sandbox
        .shell(
            Map.of(),
            "openssl s_client -verify_return_error -CAfile root.pem -connect " + hq.address())
        .exits(0);
    assertThat(Pem.certificates(sandbox.read("hq.credentials/broker.pem")).get(0).getNotAfter())
        .isEqualTo(Pem.certificates(sandbox.read("team.pem")).get(0).getNotAfter());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sha512", "sha512-pbkdf2"})
  void mosquittosPasswordsAreImported(String hash) throws Exception {
    Programs.require("mosquitto_passwd");
    sandbox
        .shell(Map.of(), "mosquitto_passwd -H " + hash + " -c -b passwords valve sesame")
        .exits(0);
    Trust trust = Trust.init(sandbox, "authority");
    trust.run(HQ);

    trust.run("password --import @passwords --credentials @hq.credentials --publish tele/%u");

    try (Keeper keeper =
        new Keeper(new Credentials(sandbox.path("hq.credentials")), "hq", keys -> {})) {
      Proof right = Proof.mqtt(Entrance.PLAIN, "", null, "valve", "sesame".getBytes(UTF_8));
      Proof wrong = Proof.mqtt(Entrance.PLAIN, "", null, "valve", "sesamo".getBytes(UTF_8));
      assertThat(keeper.gate().admit(right).mayPublishTopic("tele/valve")).isTrue();
      assertThatThrownBy(() -> keeper.gate().admit(wrong)).isInstanceOf(Denied.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, false", "70, true"})
  void aFloorHoldsUnlessAClockHasPutItPastTheBrokersOwnCertificate(int yearsOn, boolean isLetIn)
      throws IOException {
    Trust trust = Trust.init(sandbox, "authority");
    trust.run(HQ);
    trust.certificate("ana", "--admin --days 30");
    Identity ana = Identities.of(trust.file("ana").own().certificate());
    Instant floor = OffsetDateTime.now(ZoneOffset.UTC).plusYears(yearsOn).toInstant();

    try (Keeper keeper =
        new Keeper(new Credentials(sandbox.path("hq.credentials")), "hq", keys -> {})) {
      keeper.start(Runnable::run, () -> Values.epochNanos(floor));

      assertThat(keeper.gate().fault(ana).isEmpty()).isEqualTo(isLetIn);
    }
  }

  @Test
  void eachSubcommandsExampleWorks() {
    Trust help = new Trust(sandbox, "unused");
    StringBuilder script = new StringBuilder("set -e\n");
    for (String command :
        List.of("init", "", "broker", "token", "certificate", "password", "revoke", "list")) {
      String text = help.run(command + " --help");
      script.append(text.substring(text.indexOf("Examples:") + "Examples:".length()));
    }

    assertThat(sandbox.shell(Map.of(), script.toString()).exits(0).out())
        .containsPattern("ana +token +revoked");
  }

  private List<String> secrets() {
    return Stream.of(
            "hq.credentials/broker.pem",
            "hq.credentials/clients",
            "authority/authority.key",
            "ana.login",
            "pump.login")
        .map(sandbox::read)
        .toList();
  }
}

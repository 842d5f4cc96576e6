package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.tls.Pem;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One broker that has credentials and every door open, for a class of tests. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class Guarded {
  static final String WRONG = "sluice_0000000000000000000000000000000000000000000";
  static final String GRANTS =
      "--subscribe weather --publish weather --subscribe tele/# --publish tele/#";

  Sandbox sandbox;
  Trust trust;
  private Run broker;
  TrustManagerFactory authority;

  String ana;

  @BeforeAll
  void startABroker(@TempDir Path folder) throws Exception {
    sandbox = new Sandbox(folder);
    trust = Trust.init(sandbox, "authority");
    String ports =
        "--http 127.0.0.1:0 --mqtt 127.0.0.1:0 --mqtt-plain 127.0.0.1:0 --mqtt-anonymous 127.0.0.1:0";
    broker =
        trust
            .site("hq", "--backbone")
            .with("--credentials hq.credentials " + ports)
            .start()
            .process();
    ana = trust.token("ana", "hq", GRANTS);
    trust.run(
        0,
        "sesame\n",
        "password valve --credentials @hq.credentials --publish tele/%u/# --subscribe #");

    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry(
        "authority", Pem.certificates(sandbox.read("hq.credentials/authority.pem")).get(0));
    authority = TrustManagerFactory.getInstance("PKIX");
    authority.init(store);
  }

  @AfterAll
  void noSecretWasLogged() {
    sandbox.close();
    assertThat(broker.err()).doesNotContain("sluice_", "sesame", "\tat ");
  }

  int port(String logged) {
    return Integer.parseInt(broker.said(logged));
  }
}

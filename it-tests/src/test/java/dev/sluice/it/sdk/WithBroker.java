package dev.sluice.it.sdk;

import dev.sluice.client.ThinPeer;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a broker named "site", and a peer of it. */
@Timeout(60)
abstract class WithBroker {
  static final String ALL = "SELECT * FROM s";

  Sites sites;
  ThinPeer peer;

  @BeforeEach
  void startBroker(@TempDir Path folder) {
    sites = new Sites(folder);
    sites.start("site");
    peer = sites.connect("site");
  }

  @AfterEach
  void stopBrokers() {
    sites.close();
  }
}

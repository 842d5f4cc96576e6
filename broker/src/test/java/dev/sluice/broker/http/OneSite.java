package dev.sluice.broker.http;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share a broker, and each have a stream of their own. */
@Timeout(120)
abstract class OneSite {
  static Site site;

  final String stream = Site.newStream();
  final String target = "/streams/" + stream;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    site = new Site(folder, "hq", Site.LIMITS);
  }

  @AfterAll
  static void stop() {
    site.close();
  }
}

package dev.sluice.it;

import org.testcontainers.DockerClientFactory;

/** What the tests that need a Docker engine share. */
final class Docker {
  /** Their tag, by which they can be run apart from the rest. */
  static final String TAG = "docker";

  private Docker() {}

  /** Ends the test unless an engine answers. */
  static void require() {
    if (!DockerClientFactory.instance().isDockerAvailable()) {
      Programs.skip("no Docker engine answers");
    }
  }
}

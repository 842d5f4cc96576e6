package dev.sluice.it;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests that each start their own processes, in a sandbox of their own. */
abstract class OwnNetwork {
  Sandbox sandbox;

  @BeforeEach
  void openSandbox(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
  }

  @AfterEach
  void closeSandbox() {
    sandbox.close();
  }
}

package dev.sluice.it;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share one broker and one folder, and so each keep to names of their own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedBroker {
  Sandbox sandbox;
  Site solo;

  @BeforeAll
  void startBroker(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    solo = sandbox.broker("solo");
  }

  @AfterAll
  void stopBroker() {
    sandbox.close();
  }
}

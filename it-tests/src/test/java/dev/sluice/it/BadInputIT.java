package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** Each fault has its exit code, and a message that names its cause and its place. */
class BadInputIT extends SharedBroker {
  @Test
  void aBadQueryIsMarked() {
    for (String command : new String[] {"sub", "explain"}) {
      Run refused = solo.sluice(command, "SELECT n\nFROM s WHERE n > > 1").exits(2);

      assertThat(refused.out()).isEmpty();
      assertThat(refused.err())
          .startsWith("sluice: line 2, column 18: ")
          .endsWith("  FROM s WHERE n > > 1\n                   ^\n");
    }
  }

  @Test
  void aBadQueryInAFileNamesItsLine() {
    sandbox.write("q.sql", "SELECT n FROM s\n\n-- next\nSELECT n FROM s WHERE n > > 1\n");

    assertThat(solo.sluice("sub", "--file", "q.sql").exits(2).err())
        .startsWith("sluice: q.sql:4:27: ");
  }

  @Test
  void badJsonNamesItsLineAndWhatWasStored() {
    Run refused = solo.sluice("pub", "broken", "--format=json").type("{\"n\":0}\n{\"n\":1}\n{,}\n");

    assertThat(refused.exits(2).err()).contains("line 3", "2 readings");
    assertThat(solo.ask("SELECT n FROM broken").exits(0).rows()).hasSize(2);
  }

  @Test
  void aDamagedCursorIsRefusedAndLeftAsItWas() {
    solo.subscribe("SELECT n FROM s", "--cursor", "cut.cursor").terminate().exits(0);
    String cut = sandbox.read("cut.cursor").substring(0, 12);
    sandbox.write("cut.cursor", cut);

    assertThat(solo.sluice("sub", "SELECT n FROM s", "--cursor", "cut.cursor").exits(2).err())
        .contains("cut.cursor", "damaged");
    assertThat(sandbox.read("cut.cursor")).isEqualTo(cut);
  }

  @Test
  void aBusyPortIsNamed() {
    Run second = sandbox.sluice("broker", "--listen", solo.address(), "--data", "second");

    assertThat(second.exits(1).err()).contains(solo.address(), "in use");
    assertThat(second.out()).isEmpty();
  }

  @Test
  void aDataFolderInUseIsNamed() {
    Run second = sandbox.sluice("broker", "--listen", "127.0.0.1:0", "--data", "solo");

    assertThat(second.exits(1).err()).contains("solo", "another");
  }

  @Test
  void aBrokerThatIsNotThereIsNamedAndTheNextOneTried() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String nobody = "127.0.0.1:" + notListening.getLocalPort();

      assertThat(sandbox.sluice("status", "--broker", nobody).exits(1).err()).contains(nobody);
      assertThat(sandbox.sluice("status", "--broker", nobody + "," + solo.address()).exits(0).out())
          .startsWith("Broker solo");
    }
  }

  @Test
  void anUnknownOptionDrawsTheNearestOne() {
    assertThat(solo.sluice("sub", "SELECT n FROM s", "--curser", "c").exits(2).err())
        .contains("--curser", "try '--cursor'");
  }
}

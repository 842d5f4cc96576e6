package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BrokerIT extends OwnNetwork {
  @Test
  void aFlagBeatsAVariableAndAVariableBeatsTheFile() {
    sandbox.write("site.conf", "name = file\ndata = file-data\nlisten = 127.0.0.1:0\nmqtt = off\n");
    Map<String, String> variables =
        Map.of("SLUICE_NAME", "variable", "SLUICE_DATA", "variable-data", "SLUICE_HTTP", "off");

    Run broker = sandbox.sluice(variables, "broker", "--config", "site.conf", "--name", "flag");

    assertThat(broker.untilRows(1).out()).startsWith("broker flag is ready on 127.0.0.1:");
    assertThat(sandbox.path("variable-data")).isDirectory();
    assertThat(sandbox.path("file-data")).doesNotExist();
    assertThat(broker.terminate().exits(0).err()).doesNotContain("warning");
  }

  @Test
  void whatWasStoredOutlastsACleanStop() {
    Site solo = sandbox.broker("solo");
    solo.publish("log", Site.counting(0, 10));

    solo.process().terminate().exits(0);
    solo.start();

    assertThat(solo.ask("SELECT n FROM log").exits(0).out()).isEqualTo(Site.counting(0, 10));
  }

  @Test
  void aNewerDataFolderIsRefusedByNameAndLeftAsItWas() {
    Site solo = sandbox.broker("solo");
    solo.publish("log", Site.counting(0, 10));
    solo.stop();
    sandbox.write("solo/format", sandbox.read("solo/format").replaceFirst("\\d+", "999"));
    String checksums = "find solo -type f -exec cksum {} + | sort";
    String before = solo.shell(checksums).exits(0).out();

    assertThat(solo.launch().exits(1).err()).contains("solo", "format version 999", "upgrade");
    assertThat(solo.shell(checksums).exits(0).out()).isEqualTo(before);
  }

  @Test
  void brokersAndClientsMeetOverIpv6() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
    String hq = Site.addressOf(sandbox.sluice("broker", "--name=hq", "--listen=[::1]:0"));

    sandbox.broker("ship", hq + "?cost=3").awaitBrokers(2);

    assertThat(hq).startsWith("[::1]:");
    assertThat(sandbox.sluice("status", "--broker", hq).exits(0).out()).contains("ship");
  }
}

package dev.sluice.broker.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.broker.source.Upstream.Setting;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamTest {
  @ParameterizedTest
  @CsvSource({
    "mqtt://old, mqtt://old:1883, #",
    "mqtt://old/, mqtt://old:1883, #",
    "MQTT://old:1884/tele/+/SENSOR?topic=stat/#, mqtt://old:1884, tele/+/SENSOR stat/#",
    "mqtts://app@ttn:hunter2@eu1.example?topic=v3/%2B/%23, mqtts://app@ttn@eu1.example:8883, v3/+/#",
    "mqtt://me:hun@ter2@[::1]/v3/app@ttn/#, mqtt://me@[::1]:1883, v3/app@ttn/#",
    "ws://old?user=me&password=hunter2, ws://me@old:80/mqtt, #",
    "wss://old/ws/v1?topic=$SYS/#, wss://old:443/ws/v1, $SYS/#"
  })
  void aUrlGivesItsAddressAndFiltersAndHidesItsPassword(String url, String shown, String filters) {
    assertThat(Upstream.parse(url)).hasToString(shown);
    assertThat(Upstream.parse(url).filters()).containsExactly(filters.split(" ", -1));
  }

  @Test
  void aPasswordComesAsItWasMeant() {
    assertThat(Upstream.parse("mqtt://me:a+b:c@%2F%25#@old").get(Setting.PASSWORD))
        .contains("a+b:c@/%#");
    Upstream named = Upstream.parse("mqtt://me@old?password-env=KEY");
    assertThat(named.in(Map.of("KEY", "a/%")).get(Setting.PASSWORD)).contains("a/%");
    assertThatIllegalArgumentException().isThrownBy(() -> named.in(Map.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "http://me:hunter2@old, expected mqtt://",
    "mqtt://me:hunter2/x@old, write / as %2F",
    "mqtt://me:hunter2%@old, write % as %25",
    "mqtt://me:hunter2@old:0, a port is",
    "mqtt://me:hunter2@old/a#, # is a whole level",
    "mqtt://me:hunter2@old/$site/+/#, --peer",
    "mqtt://me:hunter2@old?password-file=f, in two ways",
    "mqtt://old?password=hunter2, needs a user",
    "mqtt://me@old?password=a&hunter2=b, unknown parameter",
    "mqtt://me:hunter2@old?ca=ca.pem, need mqtts://",
    "mqtts://me:hunter2@old?key=k.pem, given together",
    "mqtt://me:hunter2@old?version=4, 3.1.1 or 5",
    "ws://me:hunter2@old/tele/#, ?topic=FILTER"
  })
  void aBadUrlIsRefusedWithoutBeingShown(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Upstream.parse(url))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void urlsForOneSessionShareAConnection() {
    assertThat(merge("mqtt://old/a/#", "mqtt://other/c", "mqtt://old:1883/b", "mqtt://me@old/d"))
        .extracting(Upstream::filters)
        .containsExactly(List.of("a/#", "b"), List.of("c"), List.of("d"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> merge("mqtt://old/a", "mqtt://old/b?version=5"))
        .withMessageContaining("its own client-id");
  }

  private static List<Upstream> merge(String... urls) {
    return Upstream.merge(Stream.of(urls).map(Upstream::parse).toList());
  }
}

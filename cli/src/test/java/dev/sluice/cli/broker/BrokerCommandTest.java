package dev.sluice.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.edge.Allowance;
import dev.sluice.broker.edge.Peer;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Recording;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class BrokerCommandTest {
  @TempDir Path folder;

  @Test
  void byDefaultItListensOnLoopbackAndDialsNobody() {
    BrokerOptions options = options(Map.of());

    assertThat(options.listen()).isEqualTo(resolved("127.0.0.1", 7400));
    assertThat(options.peers()).isEmpty();
  }

  @Test
  void everyOptionIsAKeyAndAVariable() throws IOException {
    BrokerOptions wanted =
        new BrokerOptions(
            "Tromsø 2",
            resolved("::1", 9),
            Path.of("my data"),
            List.of(
                new Peer("[::1]", 1, 1),
                new Peer(
                    "site_b", 2, 30, 8_000, new Allowance(500_000_000, Allowance.Period.MONTH))));
    String file =
        config(
            """
            \uFEFF# A site\r
            name = Tromsø 2\r

            listen=[::1]:9
              data = my data
            peer = [::1]:1
            peer = site_b:2?cost=30&rate=64kbit&budget=0.5GB/month
            http = off
            mqtt = off""");

    assertThat(options(Map.of(), "--config", file)).isEqualTo(wanted);
    assertThat(options(Map.of("SLUICE_CONFIG", file))).isEqualTo(wanted);
    assertThat(
            options(
                Map.of(
                    "SLUICE_NAME",
                    "Tromsø 2",
                    "SLUICE_MQTT",
                    "off",
                    "SLUICE_HTTP",
                    "off",
                    "SLUICE_LISTEN",
                    "[::1]:9",
                    "SLUICE_DATA",
                    "my data",
                    "SLUICE_PEER",
                    "[::1]:1, site_b:2?cost=30&rate=64kbit&budget=0.5GB/month")))
        .isEqualTo(wanted);
  }

  @Test
  void peersComeWholeFromTheStrongestSource() throws IOException {
    String file = config("peer = file:1");
    Map<String, String> variable = Map.of("SLUICE_PEER", "variable:1");

    assertThat(options(variable, "--config", file, "--peer", "a:1", "--peer", "b:1").peers())
        .extracting(Peer::host)
        .containsExactly("a", "b");
    assertThat(options(variable, "--config", file).peers())
        .extracting(Peer::host)
        .containsExactly("variable");
    assertThat(options(Map.of("SLUICE_PEER", ""), "--config", file).peers())
        .extracting(Peer::host)
        .containsExactly("file");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          lisen = 127.0.0.1:1        | unknown key 'lisen'; the keys are name, listen
          config = other.conf        | unknown key 'config'
          listen 127.0.0.1:1         | expected 'key = value'
          name = again               | 'name' is set twice
          data =                     | data: the value is empty
          data = "quoted"            | no quotes
          data = here # and why      | no comment
          listen = 7400              | listen: '7400' is not a broker's address
          listen = ::1:7400          | such as 127.0.0.1:7400 or [::1]:7400
          peer = hq:0                | peer: 'hq:0' is not a broker's address
          peer = hq:1?speed=64kbit   | unknown parameter 'speed'
          peer = hq:1?rate=64        | '64' is not a rate
          peer = hq:1?rate=0kbit     | at least 1kbit
          peer = hq:1?budget=500MB   | '500MB' is not a budget
          peer = hq:1?cost=2&cost=3  | gives its cost twice
          peer = hq:1?cost=dear      | not a whole number
          peer = hq:1?cost=0         | between 1 and 1000000
          mqtt-origin = example.org  | is not an origin
          """)
  void aBadLineIsRefusedWithItsNumber(String line, String says) throws IOException {
    String file = config("name = first\n" + line);

    assertThatThrownBy(() -> options(Map.of(), "--config", file))
        .isInstanceOfSatisfying(CommandFailure.class, e -> assertThat(e.exitCode()).isEqualTo(2))
        .hasMessageStartingWith(file + ":2: ")
        .hasMessageContaining(says);
  }

  @Test
  void aBadVariableIsRefusedByName() {
    assertThatThrownBy(() -> options(Map.of("SLUICE_HTTP_ORIGIN", "*")))
        .hasMessageStartingWith("SLUICE_HTTP_ORIGIN: '*' is not an origin");
  }

  private String config(String text) throws IOException {
    return Files.writeString(folder.resolve("site.conf"), text).toString();
  }

  private static BrokerOptions options(Map<String, String> environment, String... args) {
    BrokerCommand command = new BrokerCommand(new Recording(environment).console());
    new CommandLine(command).parseArgs(args);
    return command.options();
  }

  private static InetSocketAddress resolved(String literal, int port) {
    return new InetSocketAddress(literal, port);
  }
}

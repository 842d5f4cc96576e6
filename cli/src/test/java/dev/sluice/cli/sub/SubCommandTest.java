package dev.sluice.cli.sub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.cli.Sluice;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Recording;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class SubCommandTest {
  private static final String ALL = "SELECT * FROM s";
  private static final String BOTH_ROWS = "{\"n\":1}\n{\"n\":2}\n";

  private static Broker broker;
  private static String address;

  @TempDir Path folder;
  private final Recording recording = new Recording(Map.of());

  @BeforeAll
  static void startBroker(@TempDir Path data) throws IOException {
    broker =
        Broker.start(
            new BrokerOptions(
                "b", new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), data, List.of()));
    address = "127.0.0.1:" + broker.address().getPort();
    try (ThinPeer peer = ThinPeer.connect(address);
        Publisher publisher = peer.publisher("s")) {
      publisher.publish(Reading.of("n", 1));
      publisher.publish(Reading.of("n", 2));
    }
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Test
  void aTerminalGetsATable() {
    assertThat(sub(recording.console(true), ALL, "--from=start", "--to=now")).isZero();

    assertThat(recording.out()).doesNotContain("{").containsSubsequence("n", "1", "2");
  }

  @Test
  void anEmptyAnswerAsCsvStillHasItsHeader() {
    String sql = "SELECT n, n + 1 AS next FROM s WHERE n > 2";

    assertThat(sub(recording.console(), sql, "--from=start", "--to=now", "--format=csv")).isZero();

    assertThat(recording.out()).isEqualTo("n,next\n");
  }

  @Test
  void aFailedWriteLeavesTheCursorBeforeItsRows() {
    String cursor = "--cursor=" + folder.resolve("c");
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int oneByte) throws IOException {
            throw new IOException("No space left on device");
          }
        };
    Console console = recording.console();
    Console onFullDisk = new Console(console.in(), full, console.err(), Map.of(), false, false);

    assertThat(sub(onFullDisk, ALL, cursor, "--from=start")).isOne();
    assertThat(recording.err()).contains("No space left");

    assertThat(sub(console, ALL, cursor, "--to=now")).isZero();
    assertThat(recording.out()).isEqualTo(BOTH_ROWS);
  }

  @Test
  void aSavedCursorWinsOverFromAndALinkToItStaysALink() throws IOException {
    Path real = folder.resolve("real");
    sub(recording.console(), ALL, "--cursor=" + real, "--from=start", "--to=now");
    Path link = Files.createSymbolicLink(folder.resolve("link"), real);

    assertThat(sub(recording.console(), ALL, "--cursor=" + link, "--from=start", "--to=now"))
        .isZero();

    assertThat(recording.out()).isEqualTo(BOTH_ROWS);
    assertThat(link).isSymbolicLink();
  }

  @Test
  void execGetsAWholeDocumentInTheFormatAskedFor() {
    String copy = "--exec=cat >>'" + folder.resolve("copy") + "'";

    assertThat(
            sub(
                recording.console(),
                ALL + " WHERE n = 2",
                copy,
                "--format=csv",
                "--from=start",
                "--to=now"))
        .isZero();

    assertThat(folder.resolve("copy")).hasContent("n\n2");
  }

  @Test
  void aFaultFarIntoALongLineIsShownWithItsSurroundingsAlone() {
    String sql = ALL + " WHERE " + "n = 1 OR\t".repeat(50) + "n > > 2" + " OR n = 3".repeat(50);

    assertThat(sub(recording.console(), sql)).isEqualTo(2);

    List<String> lines = recording.err().lines().toList();
    assertThat(lines.get(1)).startsWith("  ...").endsWith("...").hasSizeLessThan(130);
    assertThat(lines.get(1).substring(lines.get(2).indexOf('^'))).startsWith("> 2 OR");
  }

  @Test
  void aRangeFromNowToNowDrawsAHint() {
    assertThat(sub(recording.console(), ALL, "--to=now")).isZero();

    assertThat(recording.out()).isEmpty();
    assertThat(recording.err()).contains("--from start");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --from=yesterday                  | --from takes now, start, a time or an age
          --from=999999999d                 | --from takes
          --to=start                        | --to takes now, a time or an age
          --from=2013-07-05 --to=2013-07-04 | lies before --from
          --format=xml                      | --format
          --exec=                           | --exec is empty
          --file=DIR/empty                  | either a query or --file
          --cursor=DIR/empty                | cannot resume from DIR/empty
          --cursor=DIR                      | DIR is not a cursor file
          --cursor=DIR/none/c               | DIR/none/c: no such file or folder
          """)
  void misuseIsRefusedByName(String options, String says) throws IOException {
    Files.createFile(folder.resolve("empty"));
    Stream<String> args = Stream.of(options.split(" ", -1)).map(this::inFolder);

    assertThat(sub(recording.console(), Stream.concat(Stream.of(ALL), args).toArray(String[]::new)))
        .isEqualTo(2);

    assertThat(recording.err()).contains(inFolder(says));
  }

  @Test
  void aFileWithNoQueryOrNoFileIsRefused() throws IOException {
    Path comments = Files.writeString(folder.resolve("comments.sql"), "-- nothing\n\n");

    assertThat(sub(recording.console(), "--file=" + comments)).isEqualTo(2);
    assertThat(sub(recording.console(), "--file=" + folder.resolve("absent.sql"))).isEqualTo(2);

    assertThat(recording.err()).contains("comments.sql holds no query", "absent.sql: no such file");
  }

  private String inFolder(String text) {
    return text.replace("DIR", folder.toString());
  }

  private static int sub(Console console, String... args) {
    Stream<String> command = Stream.of("sub", "--broker", address);
    return Sluice.run(console, Stream.concat(command, Stream.of(args)).toArray(String[]::new));
  }
}

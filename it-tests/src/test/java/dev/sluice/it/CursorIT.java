package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CursorIT extends SharedBroker {
  @Test
  void aSignalSavesTheCursorOfExactlyThePrintedRows() {
    solo.publish("signal", counting(0, 300_000));

    // The reader stalls after one row, so the signal comes with most of the answer unprinted.
    Run first =
        solo.shell(
            """
            mkfifo signal.pipe
            sluice sub 'SELECT n FROM signal' --from start --cursor signal.cursor >signal.pipe &
            exec <signal.pipe
            read -r row && echo "$row" && kill -TERM $! && sleep 0.5 && cat && wait $!
            """);

    assertThat(first.exits(0).rows().size()).isBetween(1, 299_999);
    assertThat(numbers(first.out() + resume("signal"), "n")).isEqualTo(range(0, 300_000));
  }

  @Test
  void aSubscriberKilledAsSoonAsItHasSubscribedMissesNothing() {
    solo.publish("early", counting(0, 5));
    solo.subscribe("SELECT n FROM early", "--cursor", "early.cursor").kill();
    solo.publish("early", counting(5, 10));

    assertThat(numbers(resume("early"), "n")).isEqualTo(range(5, 10));
  }

  @Test
  void theCursorIsSavedWhileItRunsAndLockedAgainstASecondSubscriber() {
    Run first = solo.subscribe("SELECT n FROM busy", "--cursor", "busy.cursor");
    solo.publish("busy", counting(0, 1));
    first.untilRows(1);

    assertThat(solo.sluice("sub", "SELECT n FROM busy", "--cursor", "busy.cursor").exits(1).err())
        .contains("busy.cursor is in use");

    first.until(
        () -> {
          sandbox.write("copy.cursor", sandbox.read("busy.cursor"));
          return resume("busy", "copy.cursor").isEmpty();
        });
  }

  @Test
  void aClosedPipeEndsQuietlyWithTheCursorBeforeTheUnwrittenRows() {
    solo.publish("head", counting(0, 300_000));

    Run head =
        solo.shell(
            """
            { sluice sub 'SELECT n FROM head' --from start --cursor head.cursor; echo "exit $?" >&2; } |
              head -n 1
            """);

    assertThat(head.exits(0).out()).isEqualTo("{\"n\":0}\n");
    assertThat(head.err().replace("sluice: subscribed\n", "")).isEqualTo("exit 0\n");
    List<Integer> rest = numbers(resume("head"), "n");
    assertThat(rest.get(0)).as("no more rows than a pipe holds").isLessThan(20_000);
    assertThat(rest).isEqualTo(range(rest.get(0), 300_000));
  }

  @Test
  void execMovesTheCursorOnlyPastBatchesThatItsCommandTook() {
    String command = "test ! -e refuse && cat >>taken.jsonl";
    Run first = solo.subscribe("SELECT n FROM exec", "--cursor", "exec.cursor", "--exec", command);
    solo.publish("exec", counting(0, 100));
    first.until(() -> Run.parse(sandbox.read("taken.jsonl")).size() == 100);

    sandbox.write("refuse", "");
    solo.publish("exec", counting(100, 200));

    assertThat(first.exits(1).err()).contains("--exec exited with 1");
    assertThat(numbers(sandbox.read("taken.jsonl"), "n")).isEqualTo(range(0, 100));
    assertThat(numbers(resume("exec"), "n")).isEqualTo(range(100, 200));
  }

  private String resume(String stream) {
    return resume(stream, stream + ".cursor");
  }

  private String resume(String stream, String cursor) {
    return solo.sluice("sub", "SELECT n FROM " + stream, "--cursor", cursor, "--to", "now")
        .exits(0)
        .out();
  }
}

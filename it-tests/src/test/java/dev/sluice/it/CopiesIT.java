package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A site's data folder is wiped, restored or cloned, while a subscriber at hq looks on. */
class CopiesIT extends OwnNetwork {
  private Site hq;
  private Site ship;
  private Run rows;

  @BeforeEach
  void deliverTheFirstHundred() {
    hq = sandbox.broker("hq");
    ship = sandbox.broker("ship", hq.address());
    hq.awaitBrokers(2);
    rows = hq.subscribe("SELECT n, @id AS id, @origin AS site FROM log");
    ship.publish("log", counting(0, 100));
    rows.untilRows(100);
    ship.stop();
  }

  @Test
  void aWipedDiskMakesANewOriginAndTheOldOnesReadingsAreMissed() {
    shell("rm -r ship");
    ship.start().publish("log", counting(100, 200));

    assertDeliveredOnce(200);
    Run answer = hq.ask("SELECT n FROM log").exits(3);
    assertThat(numbers(answer.out(), "n")).containsAll(range(100, 200)).doesNotHaveDuplicates();
    assertThat(answer.err()).contains("'ship'", "'log'");
  }

  @Test
  void anOlderCopyIsNoticedAndItsNewReadingsAreNotTakenForOldOnes() {
    shell("cp -R ship backup");
    ship.start().publish("log", counting(100, 200));
    rows.untilRows(200);
    hq.sluice("sub", "SELECT n FROM log", "--from=start", "--to=now", "--cursor=away").exits(0);
    ship.stop();

    shell("rm -r ship && mv backup ship");
    ship.start().publish("log", counting(200, 350));

    assertDeliveredOnce(350);
    assertThat(rows.err()).contains("'log' at 'ship'", "older copy", "from 100 on");
    Run resumed = hq.sluice("sub", "SELECT n FROM log", "--to=now", "--cursor=away").exits(3);
    assertThat(numbers(resumed.out(), "n")).isEqualTo(range(200, 350));
    assertThat(resumed.err()).contains("older copy");
    assertThat(hq.ask("SELECT n FROM log").exits(0).out())
        .isEqualTo(counting(0, 100) + counting(200, 350));
  }

  @Test
  void aCloneIsRefusedByNameKeepsStoringAndJoinsWithAnIdentityOfItsOwn() {
    Instant copied = Instant.now();
    shell("cp -R ship twin");
    ship.start();
    hq.awaitBrokers(2);

    Site twin = sandbox.broker("twin", hq.address());
    twin.process().untilSaid("'ship'");
    twin.publish("log", counting(1000, 1100));
    ship.publish("log", counting(100, 200));

    assertDeliveredOnce(200);
    assertThat(twin.process().err()).contains("copy");
    assertThat(hq.ask("SELECT n FROM log").exits(0).out()).isEqualTo(counting(0, 200));
    Run own = twin.subscribe("SELECT n FROM log", "--from=start").untilRows(200);
    assertThat(own.out()).isEqualTo(counting(0, 100) + counting(1000, 1100));

    own.kill();
    twin.stop();
    sandbox.sluice("reidentify", "--data=twin", "--copied=" + copied).exits(0);
    twin.start();

    String all = counting(0, 200) + counting(1000, 1100);
    assertThat(numbers(rows.untilRows(300).out(), "n")).isEqualTo(numbers(all, "n"));
    assertThat(hq.ask("SELECT n FROM log").exits(0).out().lines())
        .containsExactlyInAnyOrderElementsOf(all.lines().toList());
  }

  private void assertDeliveredOnce(int count) {
    assertThat(numbers(rows.untilRows(count).out(), "n")).isEqualTo(range(0, count));
    assertThat(rows.rows()).extracting(row -> row.get("id")).doesNotHaveDuplicates();
  }

  private void shell(String script) {
    sandbox.shell(Map.of(), script).exits(0);
  }
}

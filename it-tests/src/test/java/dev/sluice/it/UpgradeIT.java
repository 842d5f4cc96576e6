package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * What commit 7a627fa stored still opens. That build took 300 readings, a second apart and with
 * seven tags in turn, saved the cursors of the queries below, took 200 more, and was killed.
 */
class UpgradeIT extends OwnNetwork {
  private static final String FROM = " FROM \"cold/room\" ";

  @Test
  void aDataFolderAndCursorsOfFormatOneOpenWhole() {
    String archive =
        Sandbox.CHECKOUT.resolve("it-tests/src/test/resources/format-1.tar.gz").toString();
    sandbox.shell(Map.of("ARCHIVE", archive), "tar -xzf \"$ARCHIVE\"").exits(0);
    Site old = sandbox.broker("old");

    String all = old.ask("SELECT *, @time" + FROM).exits(0).out();

    assertThat(Run.numbers(all, "n")).isEqualTo(Site.range(0, 500));
    assertThat(all)
        .endsWith(
            """
        {"n":499,"at":1772438899,"tag":"t2","more":{"v":[124.75,true]},"@time":"2026-03-02T08:08:19Z"}
        """);
    assertThat(old.sluice("sql", "SHOW STREAMS").exits(0).out())
        .contains("(n NUMBER) WITH (time = 'at')");
    assertThat(resume(old, "filter", "SELECT n" + FROM)).isEqualTo(Site.range(300, 500));
    assertThat(
            resume(
                old, "window", "SELECT count(*) AS n" + FROM + "WINDOW TUMBLING (SIZE 1 MINUTE)"))
        .containsExactly(60, 60, 60, 20);
    assertThat(resume(old, "dedup", "SELECT n" + FROM + "DEDUP BY tag WITHIN 400 SECONDS"))
        .isEqualTo(Site.range(406, 413));
  }

  private static List<Integer> resume(Site site, String cursor, String sql) {
    return Run.numbers(
        site.sluice("sub", sql, "--to=now", "--cursor=" + cursor + ".cursor").exits(0).out(), "n");
  }
}

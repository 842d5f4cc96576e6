package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in Chromium, mostly at a kept demo. It leaves screenshots in {@code target}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=document.title='run'>";

  private Sandbox sandbox;
  private Browser browser;
  private String console;
  private String hq;

  @BeforeAll
  void start(@TempDir Path folder) {
    sandbox = new Sandbox(folder);
    browser = new Browser("--ignore-certificate-errors");
    Run demo = sandbox.sluice("demo", "--keep").untilSaid("sluice status");
    console = demo.said("The console is at (\\S+)");
    hq = demo.said("SLUICE_BROKER=(\\S+)");
  }

  @AfterAll
  void stop() {
    sandbox.close();
    if (browser != null) {
      browser.close();
    }
  }

  private void open(String address) {
    browser.resize(1280, 1180);
    browser.open("about:blank").complaints();
    browser.open(address).untilShown("#summary", "in reach");
  }

  private void ask(String range, String sql) {
    browser.find("#range option[value=" + range + "]").click();
    browser.find("#sql").clear();
    browser.find("#sql").sendKeys(sql, Keys.chord(Keys.CONTROL, Keys.ENTER));
  }

  private void click(String stream) {
    browser.until(() -> browser.texts("#streams button").contains(stream));
    browser.run(
        "[...document.querySelectorAll('#streams button')].find(b => b.textContent === arguments[0]).click()",
        stream);
  }

  @Test
  void itDrawsTheNetworkLiveAndFetchesNothingFromOutside() throws IOException {
    Site buoy = sandbox.broker("buoy", hq);
    Site mine = sandbox.broker("mine", hq);
    buoy.publish("waves", "{\"height\": 2.5}\n");
    open(console);
    browser.untilShown(".site", "mine");
    mine.process().kill();
    click("weather");
    ask("live", "SELECT time_hour, temp, humid, wind_speed\nFROM weather WHERE wind_speed > 5");

    browser.untilShown("#alarm", "Out of reach: mine").untilShown("#fields td", "wind_gust");
    browser.untilShown(".wire.busy .rate", "B/s").untilShown("#subscribers td", "wind_speed > 5");
    browser.until(() -> browser.texts("#rows tbody tr").size() > 50);

    assertThat(browser.texts(".site .name")).contains("hq", "city", "airport", "buoy");
    assertThat(browser.texts(".site.missing .name")).containsExactly("mine");
    assertThat(browser.texts(".wire.lost")).hasSize(1);
    assertThat(browser.texts(".wire .saved"))
        .filteredOn(saved -> saved.endsWith("kB saved"))
        .hasSize(2);
    List<String> ids = browser.texts("#subscribers td:first-child");
    assertThat(browser.texts("#flows tr"))
        .anySatisfy(flow -> assertThat(flow).contains("city → hq").contains(ids.get(0)))
        .anySatisfy(
            flow -> assertThat(flow).contains("airport → city", "onward to hq", "wind_speed"));
    assertThat(browser.texts("#rows th"))
        .containsExactly("time_hour", "temp", "humid", "wind_speed");
    assertThat(browser.texts("#chart .u-label")).containsExactly("time_hour", "temp");
    assertThat(
            (List<?>)
                browser.run("return performance.getEntriesByType('resource').map(e => e.name)"))
        .isNotEmpty()
        .allSatisfy(url -> assertThat((String) url).startsWith(console));
    assertThat(browser.complaints()).isEmpty();

    browser.screenshot("console-wide");
    browser.resize(390, 1700);
    browser.until(
        () -> (Long) browser.run("return document.querySelector('#map svg').clientWidth") < 390);
    browser.screenshot("console-narrow");
    assertThat((Long) browser.run("return document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(390);

    buoy.stop();
    for (String gone : List.of("mine", "buoy")) {
      Run.await(
          "hq to forget " + gone, () -> sandbox.sluice("forget", gone, "--broker", hq).succeeds());
    }
    browser.until(() -> !browser.find("#alarm").isDisplayed());
  }

  @Test
  void anErrorIsMarkedWhereItLies() {
    open(console);

    ask("live", "SELECT temp\nFROM weather WHERE sqroot(temp) > 3");

    browser.untilShown("#query-error", "sqroot");
    assertThat(browser.texts("#marks mark")).containsExactly("sqroot");
    browser.find("#sql").sendKeys("x");
    assertThat(browser.texts("#marks mark")).isEmpty();
  }

  @Test
  void namesAndReadingsStayTextAndIntegersKeepTheirDigits() {
    String reading =
        "{\"%1$s\": \"%1$s\", \"id\": 9007199254740993, \"v\": 1, \"@event\": \"end\"}\n"
            .formatted(MARKUP);
    sandbox.sluice("pub", MARKUP, "--format=json", "--broker", hq).type(reading).exits(0);
    open(console);
    click(MARKUP);
    browser.untilShown("#fields td", MARKUP);

    browser.find("#range option[value=stored]").click();
    browser.find("#run").click();

    browser.untilShown("#query-state", "Finished · 1 row").untilShown("#chart .u-label", MARKUP);
    assertThat(browser.texts("#rows th")).containsExactly(MARKUP, "id", "v", "@event");
    assertThat(browser.texts("#rows td")).containsExactly(MARKUP, "9007199254740993", "1", "end");
    assertThat(browser.texts("main img")).isEmpty();
    assertThat(browser.complaints()).isEmpty();
    sandbox.sluice("sql", "DROP STREAM \"" + MARKUP + "\"", "--broker", hq).exits(0);
  }

  @Test
  void withCredentialsItAsksForATokenAndShowsOnlyWhatThatMaySee() {
    String token =
        sandbox
            .shell(
                Map.of(),
                """
            set -e
            sluice trust init >&2
            sluice trust broker vault --backbone >&2
            sluice trust token boss --credentials vault.credentials --admin >&2
            sluice trust token guest --credentials vault.credentials --subscribe open --print
            """)
            .exits(0)
            .out()
            .strip();
    Run vault =
        sandbox.sluice(
            "broker",
            "--credentials=vault.credentials",
            "--data=vault",
            "--listen=127.0.0.1:0",
            "--http=127.0.0.1:0",
            "--mqtt=off");
    Map<String, String> boss =
        Map.of("SLUICE_BROKER", Site.addressOf(vault), "SLUICE_LOGIN", "boss.login");
    sandbox
        .shell(
            boss, "echo '{\"a\": 1}' >r.json; sluice pub open r.json && sluice pub secret r.json")
        .exits(0);
    browser.open(vault.said("HTTP is on (\\S+)"));

    browser
        .until(() -> browser.find("#token").isDisplayed())
        .find("#token")
        .sendKeys(token, Keys.ENTER);

    browser.untilShown("#streams button", "open").untilShown(".site", "vault");
    ask("stored", "SELECT * FROM open");
    browser.untilShown("#rows td", "1");
    assertThat((String) browser.run("return document.body.textContent + document.cookie"))
        .doesNotContain("secret", token);
    ask("stored", "SELECT * FROM secret");
    browser.untilShown("#query-error", "has no grant");
    browser.find("#sign-out").click();
    browser.untilShown("#sign-in-reason", "token");
    assertThat(browser.texts("#streams button")).isEmpty();
  }
}

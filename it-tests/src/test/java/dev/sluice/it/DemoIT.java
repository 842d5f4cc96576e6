package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DemoIT extends OwnNetwork {
  @Test
  void theDemoSavesBytesOnBothLinksAndLeavesNothingBehind() throws IOException {
    Files.createDirectory(sandbox.path("tmp"));

    Run demo = sandbox.sluice(Map.of("JAVA_OPTS", "-Djava.io.tmpdir=tmp"), "demo").exits(0);

    assertThat(Pattern.compile("([\\d.]+)%").matcher(demo.out()).results())
        .map(saved -> Double.parseDouble(saved.group(1)))
        .hasSize(2)
        .allMatch(percent -> percent > 80);
    assertThat(demo.out()).contains("nycflights13");
    assertThat(sandbox.path("tmp")).isEmptyDirectory();
  }

  @Test
  void theCommandsThatAKeptDemoSuggestsWork() {
    Run demo = sandbox.sluice("demo", "--keep").untilSaid("sluice status");
    List<String> lines = demo.out().lines().dropWhile(line -> !line.contains("export")).toList();
    String setUp = lines.get(0) + "\nexec ";

    sandbox.shell(Map.of(), setUp + lines.get(1)).untilRows(2).terminate().exits(0);
    assertThat(sandbox.shell(Map.of(), setUp + lines.get(2)).exits(0).out()).contains("shares");
    assertThat(sandbox.shell(Map.of(), setUp + lines.get(3)).exits(0).out())
        .contains("weather@airport");
    demo.terminate().exits(0);
  }
}

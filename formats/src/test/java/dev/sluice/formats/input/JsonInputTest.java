package dev.sluice.formats.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':1}\n{'a':2}\n",
        "\uFEFF{'a':1}\r\n\r\n{'a':2}",
        "{'a':1}{'a':2}",
        "[{'a':1},{'a':2}]",
        "\n [\n {'a':1},\n {'a':2},\n ]\n",
        "[{'a':1}]\n[]\n[{'a':2}]\n",
        "{\n  'a': 1\n}\n{\n  'a': 2 // two\n}\n",
        "// export\n{'a':1}\n{'a':2}\n"
      })
  void everyArrangementGivesTheSameReadings(String json) {
    assertThat(new Trial().file(json.replace('\'', '"')).column("a")).containsExactly(1L, 2L);
    assertThat(new Trial().pipe(json.replace('\'', '"')).column("a")).containsExactly(1L, 2L);
  }

  @Test
  void valuesStayAsPublished() {
    String json =
        "{'i':9007199254740993,'d':7.0,'s':'NA','z':null,'b':true,'n':{'l':[1,null,'é']},'x':NaN}";
    assertThat(new Trial().file(json.replace('\'', '"')).accepted())
        .containsExactly(
            Reading.of(
                "i",
                9007199254740993L,
                "d",
                7.0,
                "s",
                "NA",
                "z",
                null,
                "b",
                true,
                "n",
                Map.of("l", Arrays.asList(1, null, "é")),
                "x",
                null));
  }

  @Test
  void numbersPast64BitsKeepTheirDigitsAndSaySo() {
    Trial trial = new Trial().file("{\"a\":18446744073709551615,\"b\":[1e999]}");
    assertThat(trial.accepted())
        .containsExactly(Reading.of("a", "18446744073709551615", "b", List.of("1e999")));
    assertThat(trial.notices).singleElement().asString().contains("64 bits");
  }

  @Test
  void repeatedNameKeepsItsLastValueAndSaysSo() {
    Trial trial = new Trial().file("{\"a\":1,\"b\":1}\n{\"a\":1,\"a\":2}\n");
    assertThat(trial.column("a")).containsExactly(1L, 2L);
    assertThat(trial.notices).singleElement().asString().contains("line 2", "'a'");
  }

  @Test
  void wrappedArrayIsOneReadingAndSaysSo() {
    Trial trial = new Trial().file("{\"data\":[{\"a\":1},{\"a\":2}]}");
    assertThat(trial.accepted()).hasSize(1);
    assertThat(trial.notices).singleElement().asString().contains("'data'");
  }

  @Test
  void timeIsFoundByPathUnlessFieldHasThatVeryName() {
    String json =
        "{'rx':[{'at':1767225600}]}\n{'rx[1].at':'2026-02-01','rx':[{'at':1}]}\n{'RX':[{'At':1767225600.25}]}";
    assertThat(new Trial().time("rx[1].at").file(json.replace('\'', '"')).times)
        .containsExactly(
            "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z", "2026-01-01T00:00:00.250Z");
  }

  @Test
  void dateAndTimeMayBeKeptApart() {
    for (String input :
        List.of("{\"d\":\"31/01/2026\",\"t\":\"1:05 PM\"}", "t,d\n1:05 PM,31/01/2026\n")) {
      assertThat(new Trial().time("d", "t").file(input).times)
          .containsExactly("2026-01-31T13:05:00Z");
    }
  }

  @Test
  void aNamedAbsenceHoldsAtAnyDepth() {
    Trial trial = new Trial();
    trial.absent = List.of("-999");
    assertThat(trial.file("{\"a\":{\"b\":-999.0,\"c\":[1,-999]}}").column("a"))
        .containsExactly(Map.of("c", Arrays.asList(1L, null)));
  }

  @Test
  void aKindGivenForNoFieldDrawsANotice() {
    Trial trial = new Trial();
    trial.text = List.of("id", "tag.id");
    assertThat(trial.file("{\"id\":1,\"tag\":{\"id\":2}}").notices)
        .singleElement()
        .asString()
        .endsWith("no reading has 'tag.id'");
  }
}

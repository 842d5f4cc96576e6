package dev.sluice.formats.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnTypeTest {
  private static String table(String... cells) {
    return Stream.of(cells)
        .map(cell -> "1\t" + cell + "\n")
        .collect(Collectors.joining("", "id\tv\n", ""));
  }

  private static List<Object> values(String... cells) {
    return new Trial().file(table(cells)).column("v");
  }

  @Test
  void marksAreAbsentAmongNumbersAndTextAmongText() {
    assertThat(values("1", "NA", "NAN", "", "n/a", "#DIV/0!", "-inf", "2.5"))
        .containsExactly(1L, null, null, null, null, null, null, 2.5);
    assertThat(values("1", "-1.#IND", "-nan(ind)")).containsExactly(1L, null, null);
    assertThat(values("DE", "NA", "")).containsExactly("DE", "NA", null);
    assertThat(values("TRUE", "NA", "false")).containsExactly(true, null, false);
  }

  @Test
  void idsThatLookLikeNumbersStayText() {
    for (String id :
        List.of(
            "007",
            "2F0",
            "1E999",
            "0E5x",
            "9223372036854775808",
            "555 123 456",
            "192.168.100.200",
            "1d",
            "0x1F")) {
      assertThat(values("1E5", id)).as(id).containsExactly("1E5", id);
    }
  }

  @Test
  void integersAreExactToTheEdgeOf64Bits() {
    assertThat(values("9223372036854775807", "-9223372036854775808", "9007199254740993", "0", "+5"))
        .containsExactly(Long.MAX_VALUE, Long.MIN_VALUE, 9007199254740993L, 0L, 5L);
    Trial trial = new Trial().file(table("1", "89470000000000000001"));
    assertThat(trial.column("v")).containsExactly("1", "89470000000000000001");
    assertThat(trial.notices).singleElement().asString().contains("line 3", "64 bits");
  }

  @Test
  void doublesAreThoseThatJavaReads() {
    Random random = new Random(1);
    String[] cells = new String[20_000];
    for (int i = 0; i < cells.length; i++) {
      BigDecimal number =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 1 + random.nextInt(30));
      double any = Double.longBitsToDouble(random.nextLong() & ~(1L << 52));
      cells[i] =
          i % 3 == 0
              ? number.toPlainString()
              : i % 3 == 1 ? number.toString() : Double.toString(any);
    }
    assertThat(values(cells)).isEqualTo(Stream.of(cells).map(Double::valueOf).toList());
  }

  @Test
  void lateTextMakesTheWholeColumnTextAndSaysWhere() {
    Trial trial = new Trial().file("id,v\n" + "1,1.50\n".repeat(99_998) + "2,ERR\n");
    assertThat(trial.column("v")).hasSize(99_999).startsWith("1.50").endsWith("ERR");
    assertThat(trial.notices)
        .singleElement()
        .asString()
        .contains("'ERR'", "line 100000", "--absent");
  }

  @Test
  void thousandsAreReadWhereTheFileSettlesTheMark() {
    assertThat(values("1,234.5", "2,000", "\u22127")).containsExactly(1234.5, 2000L, -7L);
    assertThat(values("1.234,5", "2.000")).containsExactly(1234.5, 2000L);
    assertThat(values("1\u00A0234,5", "1 234,5", "2,000")).containsExactly(1234.5, 1234.5, 2.0);
    assertThat(values("1.234", "2.000")).containsExactly(1.234, 2.0);
    assertThat(new Trial().file("a;v\n0,5;1.234\n").column("v")).containsExactly(1234L);
    assertThat(new Trial().file("a;v\n0,5;1,234\n").column("v")).containsExactly(1.234);
    assertThat(new Trial().file("a,v\n0.5,\"1,234\"\n").column("v")).containsExactly(1234L);
    assertThat(new Trial().file("a,v\n0.5,\"1,2\"\n").column("v")).containsExactly("1,2");
  }

  @Test
  void numberThatCouldBeTwoIsRefusedUntilTheMarkIsGiven() {
    for (String table : List.of("a;v\n1;1.234\n", "a;v\n1;1,234\n", "a,v\n1,\"1,234\"\n")) {
      assertThat(new Trial().file(table).fault).contains("line 2", "234", "--decimal");
    }
    Trial trial = new Trial();
    trial.table = new InputOptions.Table(null, DecimalMark.COMMA, null, null, List.of(), false);
    assertThat(trial.file("a;v\n1.234;1,234\n").accepted())
        .containsExactly(Reading.of("a", 1234, "v", 1.234));
  }

  @Test
  void mixedMarksMakeTextAndSaySo() {
    Trial trial = new Trial().file(table("1.5", "2,5"));
    assertThat(trial.column("v")).containsExactly("1.5", "2,5");
    assertThat(trial.notices).singleElement().asString().contains("'2,5'");
  }

  @Test
  void theUserNamesTextAndAbsentValues() {
    for (String input :
        List.of(
            "id,v\n10,-999.0\n11,ERR\n12,4\n",
            "{\"id\":10,\"v\":-999.0}{\"id\":11,\"v\":\"ERR\"}{\"id\":12,\"v\":4}")) {
      Trial trial = new Trial();
      trial.text = List.of("id");
      trial.absent = List.of("-999", "ERR");
      assertThat(trial.file(input).accepted())
          .containsExactly(
              Reading.of("id", "10"), Reading.of("id", "11"), Reading.of("id", "12", "v", 4));
    }
  }

  @Test
  void leadingZerosMakeTextUntilTheUserNamesNumbers() {
    String table = "id,dir\n1,010\n2,350\n3,NA\n";
    assertThat(new Trial().file(table).notices)
        .singleElement()
        .asString()
        .contains("'dir'", "--number");
    for (String input : List.of(table, "{\"dir\":\"010\"}\n{\"dir\":350}\n{\"dir\":\"NA\"}\n")) {
      Trial trial = new Trial();
      trial.number = List.of("dir");
      assertThat(trial.file(input).column("dir")).containsExactly(10L, 350L, null);
      Trial bad = new Trial();
      bad.number = trial.number;
      assertThat(bad.file(input.replace("NA", "calm")).fault)
          .contains("line", "'calm'", "--absent");
      assertThat(bad.readings).isEmpty();
    }
  }

  @Test
  void badCellTakesItsWholeRowWithIt() {
    Trial trial = new Trial().skipping();
    trial.number = List.of("v");
    assertThat(trial.file("id,site,v\n1,x,calm\n,,2\n").accepted())
        .containsExactly(Reading.of("v", 2));
  }

  @Test
  void doubtfulTimesDrawNotice() {
    assertThat(new Trial().time("year").file("year,v\n2026,1\n").notices)
        .singleElement()
        .asString()
        .contains("'2026'", "1970");
    assertThat(new Trial().time("at GMT-05:00").file("at GMT-05:00,v\n2026-01-01,1\n").notices)
        .singleElement()
        .asString()
        .contains("--zone");
  }

  @Test
  void numbersWrittenOtherwiseAreTextWithANoticeEvenIfAllAreSo() {
    for (String cell : List.of("12.5-", "\uFF11\uFF12\uFF0E\uFF15", "-\u0663")) {
      Trial file = new Trial().file(table(cell, cell));
      Trial pipe = new Trial().pipe(table(cell, cell));

      assertThat(file.column("v")).containsExactly(cell, cell);
      assertThat(file.notices).singleElement().asString().contains("'v' is text", cell, "line 2");
      assertThat(pipe.notices).isEqualTo(file.notices);
    }
  }

  @Test
  void quotesKeepWhatIsInsideThem() {
    assertThat(
            new Trial().file("id,v\n1,\" a,\"\"b\"\"\r\nc \"\n2,  d  \n3,5\" pipe\n").column("v"))
        .containsExactly(" a,\"b\"\r\nc ", "d", "5\" pipe");
  }

  @Test
  void aStrayWordInAFieldDefinedAsANumberIsABadLine() {
    String table = table("1.5", "007", "warm", "2");
    Trial file = new Trial();
    Trial pipe = new Trial();
    Trial skipping = new Trial().skipping();
    file.definedNumbers = pipe.definedNumbers = skipping.definedNumbers = List.of("V", "other");

    assertThat(file.file(table).fault).startsWith("line 4: 'warm' in 'v' is no number");
    assertThat(file.readings).isEmpty();
    assertThat(pipe.pipe(table).fault).isEqualTo(file.fault);
    assertThat(pipe.readings).hasSize(2);
    assertThat(skipping.file(table).column("v")).containsExactly(1.5, 7L, 2L);
    assertThat(skipping.rejected).containsExactly("1\twarm");
  }

  @Test
  void textsOfAnyLengthKeepTheirPlacesAcrossColumnsAndBatches() {
    Random random = new Random(1);
    StringBuilder table = new StringBuilder("n,a,b\n");
    List<Reading> expected = new ArrayList<>();
    for (int n = 0; n < 30_000; n++) {
      String a = "x".repeat(n % 9_999 == 9_000 ? 200_000 : 1 + n % 3 * 24) + random.nextInt(9_000);
      String b = random.nextBoolean() ? a : "x" + random.nextInt(40_000);
      table.append(n).append(',').append(a).append(",\"").append(b).append("\"\n");
      expected.add(Reading.of("n", n, "a", a, "b", b));
    }
    Trial trial = new Trial();
    trial.table = new InputOptions.Table(',', null, 1, 2, List.of(), false);
    assertThat(trial.file(table.toString()).accepted()).isEqualTo(expected);
  }
}

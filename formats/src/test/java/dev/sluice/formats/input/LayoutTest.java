package dev.sluice.formats.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  private static final String HEADER = "site,temp,n\n";
  private static final String BODY = "north,3.5,12\nsouth,-11.25,7\nwest,0.5,40\n";
  private static final String CLEAN = HEADER + BODY;
  private static final List<Reading> READINGS =
      List.of(
          Reading.of("site", "north", "temp", 3.5, "n", 12),
          Reading.of("site", "south", "temp", -11.25, "n", 7),
          Reading.of("site", "west", "temp", 0.5, "n", 40));

  static Stream<String> forms() {
    return Stream.of(
        CLEAN,
        CLEAN.strip(),
        CLEAN.replaceAll("[^,\n]+", "'$0'"),
        CLEAN.replaceAll("[a-z]+", "'$0'").replace(",", "; "),
        CLEAN.replace("south", "\uFEFF\"site\",\"temp\",\"n\"\nsouth"),
        "\uFEFF" + CLEAN,
        CLEAN + "\u001A",
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n,,,,\n",
        HEADER + BODY.replace("\n", ",\n"),
        HEADER + "\n   \n" + BODY.replace("\n", "\n\n"),
        CLEAN.replaceAll("[^,\n]+", "\"$0\""),
        CLEAN.replaceAll("[^,\n]+", " \"$0\""),
        "sep=,\n" + CLEAN,
        "Cold room\n" + CLEAN,
        "Cold room,,\n,,\n" + CLEAN,
        "\"Cold\" room, January\n\n" + CLEAN,
        "[Logger 4]\n" + CLEAN,
        "[2026 survey]\n" + CLEAN,
        "Cold room, north wing, January\n\n" + CLEAN,
        "Cold room, north wing, January\n" + CLEAN,
        "Site,Oslo\nSerial,1234\nInterval,10\n\n" + CLEAN,
        "Serial,1234,\nInterval,10,\nExported,2026-01-01,\n" + CLEAN,
        "Place,Weather,\n" + CLEAN,
        "# made by logger, version 2\n# it's \"fine\n" + CLEAN,
        "# one, two, three\n" + CLEAN,
        "# a note\n#" + CLEAN,
        "# " + HEADER + "# -,degC,count\n" + BODY,
        HEADER + ",°C,\n" + BODY,
        HEADER + "-,[C],[1]\n" + BODY,
        HEADER + "name,Kelvin,pulses\n,Avg,Tot\n" + BODY,
        HEADER + "----,-----,--\n" + BODY,
        CLEAN.replace("south", "# restarted\n" + HEADER + "south"),
        HEADER + ":--,--:,---\n" + BODY,
        "lat,lon,height\n59.9,10.7,23\n\n" + CLEAN,
        "Source,Place,Id,Lat\nsurvey,4,7,59.9\n" + CLEAN,
        "Setting,on\n".repeat(300) + "\n" + CLEAN,
        HEADER + ",-,-\n" + BODY,
        "```csv\n" + CLEAN + "```\n",
        ",Indoors,\n" + CLEAN,
        CLEAN + "\nEnd of report\n",
        CLEAN + "(3 rows)\n",
        CLEAN + "Total,-7.25,59\n",
        "\"TOA5\",\"hut\",\"CR1000\",\"1\"\n"
            + HEADER
            + "\"\",\"C\",\"\"\n\"\",\"Avg\",\"Smp\"\n"
            + BODY);
  }

  @ParameterizedTest
  @MethodSource("forms")
  void everyFormGivesTheCleanReadingsWithEveryDelimiterAndLineEnding(String form) {
    for (String delimiter : List.of(",", ";", "\t", "|")) {
      for (String ending : List.of("\n", "\r\n", "\r")) {
        String table = form.replace(",", delimiter).replace("\n", ending);
        assertThat(new Trial().file(table).accepted()).as(table).isEqualTo(READINGS);
        assertThat(new Trial().pipe(table).accepted()).as(table).isEqualTo(READINGS);
        if (!delimiter.equals(",")) {
          String commas = table.replace('.', ',');
          assertThat(new Trial().file(commas).accepted()).as(commas).isEqualTo(READINGS);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Cold room, January\n\n", "# some more words\n#"})
  void alignedColumnsAreSplitAtRunsOfSpaces(String above) {
    String table = above + " site    temp  n\nnorth    3.5 12\nsouth -11.25  7 \n west    0.5 40\n";
    assertThat(new Trial().file(table).accepted()).isEqualTo(READINGS);
  }

  @Test
  void alignedCellsMayHoldSingleSpaces() {
    String table =
        """
        time               air temp  site
        2026-01-01 09:00        3.5  New York
        2026-01-01 10:00        4.5  Oslo
        """;
    assertThat(new Trial().file(table).accepted())
        .startsWith(Reading.of("time", "2026-01-01 09:00", "air temp", 3.5, "site", "New York"));
    // Split at every space, these names and values would be as many, and out of step.
    assertThat(
            new Trial().file("time    air temp  n\n2026-01-01 09:00  3.5  1\n").column("air temp"))
        .containsExactly(3.5);
    assertThat(new Trial().file("day time          v\n2026-01-01 09:00  3\n").column("time"))
        .containsExactly("09:00");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Logger,TR-4\nSite,Oslo\ntime,v\n%s",
        "Logger,TR-4\nSerial,52\nInterval,10\ntime,v\n%s",
        "time,v\n,fathoms\n%s",
        "time,v\nMinimum,1\nMaximum,2\n%s",
        "time,v\n%s\nMin,1\nMittelwert,1.5\nMeasured by,the night shift\n",
        "time,v\n%sSource: the harbour,\n",
        "Hut 4\ntime,v\n%sHut 4\ntime,v\n",
        "TOA5,hut,1\ntime,v\nTS,m\n,Avg\n%sTOA5,hut,2\ntime,v\nTS,m\n,Avg\n"
      })
  void rowWithoutTimeAmongTimesIsNoReading(String form) {
    assertThat(new Trial().file(form.formatted("2026-01-01,1\n2026-01-02,2\n")).accepted())
        .containsExactly(
            Reading.of("time", "2026-01-01", "v", 1), Reading.of("time", "2026-01-02", "v", 2));
  }

  @Test
  void namesMayBeYearsOrDepths() {
    assertThat(new Trial().file("site,2019,2020,2021\nx,1,2,3\n").column("2020"))
        .containsExactly(2L);
    assertThat(new Trial().file("time,0.5,1.0\n2026-01-01,7,8\n").column("1.0"))
        .containsExactly(8L);
  }

  @Test
  void placeOfTheTimeShowsWhetherTheFirstCellIsRowName() {
    for (String table : List.of("time,v,w\n7,2026-01-01,3,\n", "time,v\n2026-01-01,3,\n")) {
      assertThat(new Trial().file(table).column("v")).as(table).containsExactly(3L);
    }
  }

  @Test
  void listInsideCellDoesNotChooseTheDelimiter() {
    assertThat(new Trial().file("id,v\nx,1;2;3;4\ny,5;6;7;8\n").column("v")).contains("1;2;3;4");
  }

  @Test
  void damagedLastLineIsNoFootnote() {
    for (String last : List.of("nor", "\nnor", "sensor rebooted", "\nnorth,3")) {
      assertThat(new Trial().file(CLEAN + last).fault).as(last).contains("cell");
    }
  }

  @Test
  void whatIsLeftOutIsTold() {
    assertThat(new Trial().file(CLEAN).notices).isEmpty();
    assertThat(new Trial().file("Title\n" + HEADER + ",°C,\n" + BODY + "Total,1,2\n").notices)
        .satisfiesExactly(
            title -> assertThat(title).contains("line 2", "'Title'", "--header"),
            units -> assertThat(units).contains("line 3", "--body 3"),
            totals -> assertThat(totals).contains("line 7", "totals"));
  }

  @Test
  void firstReadingIsNeverTakenForHeaderOrUnits() {
    assertThat(new Trial().file(HEADER + "east,NA,\n" + BODY).column("site")).hasSize(4);
    assertThat(new Trial().file(HEADER + "east,error,error\n" + BODY).column("site")).hasSize(4);
    assertThat(new Trial().file("site,v\neast,off\nwest,3\nup,4\n").column("site")).hasSize(3);
    assertThat(new Trial().file("site,v\n\neast,off\nwest,3\nup,4\n").column("site")).hasSize(3);
    assertThat(new Trial().file("a,a,v\nx,y,off\nx,y,3\nx,y,4\n").column("v")).hasSize(3);
    assertThat(new Trial().file("door,state\nA,m\nB,s\n").column("door")).containsExactly("A", "B");
    assertThat(new Trial().file("kind,kwh\ntotal,5\npeak,2\ntotal,6\n").column("kwh")).hasSize(3);
    assertThat(new Trial().file("colour,n\n#ff0000,1\n#00ff00,2\n").column("n")).hasSize(2);
  }

  @Test
  void oneColumnStaysOne() {
    assertThat(new Trial().file("air temp\n3.5\n4\n").column("air temp")).containsExactly(3.5, 4L);
    assertThat(new Trial().file("door state\nwide open\nnearly shut\n").column("door state"))
        .containsExactly("wide open", "nearly shut");
    assertThat(new Trial().file("seen at\n2026-01-01 09:00\n").column("seen at"))
        .containsExactly("2026-01-01 09:00");
  }

  @Test
  void blankAndRepeatedNamesGetNamesOfTheirOwn() {
    assertThat(new Trial().file(",t,t,t_2,\n1,2,3,4,5\n").accepted())
        .containsExactly(Reading.of("column_1", 1, "t", 2, "t_3", 3, "t_2", 4, "column_5", 5));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"a\",\"b\"\n\"x\",1,2\n\"y\",3,4\n",
        "\"a\" \"b\"\n\"x\" 1 2\n\"y\" 3 4\n",
        "\"a\",\"b\",\n\"x\",1,2,\n\"y\",3,4,\n",
        "a\tb\nx\t1\t2\ny\t3\t4\n"
      })
  void rowNamesOfRDoNotShiftTheColumns(String table) {
    assertThat(new Trial().file(table).accepted())
        .containsExactly(
            Reading.of("row_name", "x", "a", 1, "b", 2),
            Reading.of("row_name", "y", "a", 3, "b", 4));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,temp\n1,2,5\n2,3,1\n",
        "temp\n2,5\n3,1\n",
        "id\ttemp\n1\t\t2.5\n2\t\t3.1\n",
        "time temp\n2026-01-01 09:00 3.5\n2026-01-02 09:00 4\n"
      })
  void strayDelimitersAreNotTakenForRowNames(String table) {
    assertThat(new Trial().file(table).fault).startsWith("line 2: ").contains("--delimiter");
  }

  @Test
  void tableWithoutHeaderIsRefusedUntilItsColumnsAreNamed() {
    assertThat(new Trial().file(BODY).fault).contains("line 1", "--columns", "--header 1");
    assertThat(new Trial().file("north,NA,NA\n" + BODY).fault).contains("line 1", "--columns");
    assertThat(new Trial().file("t=1.5,rh=40\nt=2,rh=41\n").fault).contains("--columns");
    Trial named = new Trial();
    named.table =
        new InputOptions.Table(null, null, null, null, List.of("site", "temp", "n"), false);
    assertThat(named.file(BODY).accepted()).isEqualTo(READINGS);
  }

  @Test
  void theUserOverrulesEveryGuess() {
    Trial trial = new Trial();
    trial.table = new InputOptions.Table(':', null, 2, 4, List.of(), true);
    assertThat(trial.file("a:b\n2019:2020\nskipped\n1:2\n3\n").accepted())
        .containsExactly(Reading.of("2019", 1, "2020", 2), Reading.of("2019", 3));
  }

  @Test
  void secondTableDoesNotHideTheFirst() {
    Trial trial = new Trial().file("a,b\n1,2\n3,4\n\na,b,c\n1,2,3\n4,5,6\n7,8,9\n1,1,1\n");
    assertThat(trial.fault).contains("line");
    assertThat(new Trial().file("a,b\nx,2\ny,4\n\nc,d\nx,2\ny,5\nz,8\nw,1\n").fault)
        .contains("line 5", "another table", "--header 5");
    assertThat(new Trial().skipping().file("a,b\n1,2\n3,4\nb,a\n5,6\n").fault)
        .contains("line 4", "another table");
  }

  @Test
  void headerAloneOrNothingAtAllGivesNoReadings() {
    for (String table : List.of("", "\n\n", HEADER, HEADER.strip())) {
      assertThat(new Trial().file(table).accepted()).isEmpty();
      assertThat(new Trial().pipe(table).accepted()).isEmpty();
    }
  }
}

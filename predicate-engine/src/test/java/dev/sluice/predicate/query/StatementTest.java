package dev.sluice.predicate.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTest {
  private static Definition definition(String sql) {
    return ((Statement.Create) Statement.parse(sql)).definition();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          create stream w; | CREATE STREAM w
          CREATE STREAM w (a varchar, "b c" double precision not null) | CREATE STREAM w (a TEXT, "b c" DOUBLE NOT NULL)
          CREATE STREAM 'tele/+/SENSOR' WITH (ZONE = 'Europe/Oslo', time = 'it''s') | CREATE STREAM 'tele/+/SENSOR' WITH (time = 'it''s', zone = 'Europe/Oslo')
          CREATE STREAM w WITH (retention = '1.5 WEEKS', when_full = 'Refuse') | CREATE STREAM w WITH (retention = '252 hours', when_full = 'refuse')
          CREATE STREAM w WITH (retention = 'forever', when_full = 'drop_oldest') | CREATE STREAM w
          CREATE STREAM w WITH (time = 't', zone = 'UTC', time_format = 'millis') | CREATE STREAM w WITH (time = 't', time_format = 'millis')
          CREATE STREAM stream (with INT, if BOOL) | CREATE STREAM stream ("with" INTEGER, if BOOLEAN)
          CREATE STREAM IF NOT EXISTS if | CREATE STREAM if
          """)
  void aDefinitionHasOneCanonicalFormWhichParsesBack(String typed, String canonical) {
    assertThat(definition(typed).sql()).isEqualTo(canonical);
    assertThat(definition(canonical)).isEqualTo(definition(typed));
  }

  @Test
  void theOtherStatementsAreReadAndTheirWordsStayNames() {
    assertThat(Statement.parse("drop stream if exists \"a b\""))
        .isEqualTo(new Statement.Drop("a b", true));
    assertThat(Statement.parse("DROP STREAM if")).isEqualTo(new Statement.Drop("if", false));
    assertThat(Statement.parse("DESCRIBE STREAM w;")).isEqualTo(new Statement.Describe("w"));
    assertThat(Statement.parse("DESCRIBE stream")).isEqualTo(new Statement.Describe("stream"));
    assertThat(Statement.parse("show streams")).isEqualTo(new Statement.ShowStreams());
    assertThat(
            Query.parse("SELECT *, show FROM stream WHERE drop > 0").namesIn(Source.of("stream")))
        .containsExactly("drop", "show");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `` | 1 | expected CREATE, DROP, DESCRIBE or SHOW
          SELECT * FROM w | 1 | use sluice sub
          CREATE TABLE w | 8 | STREAM, but found 'TABLE'
          SHOW TABLES | 6 | expected STREAMS, SUBSCRIPTIONS, LINKS or FLOWS
          DROP STREAM | 12 | expected the name of a stream
          DROP STREAM a b | 15 | but found 'b'
          DROP STREAM '' | 13 | cannot be empty
          CREATE STREAM w (a) | 19 | expected a type
          CREATE STREAM w (a BLOB) | 20 | there is no type BLOB
          CREATE STREAM w (a INT, a INT) | 25 | listed twice
          CREATE STREAM w WITH (ttl = '1 day') | 23 | there is no setting 'ttl'
          CREATE STREAM w WITH (time = t) | 30 | text in single quotes
          CREATE STREAM w WITH (time = 'a', time = 'b') | 35 | set twice
          CREATE STREAM w WITH (zone = 'UTC') | 30 | need time
          CREATE STREAM w WITH (time = 't', zone = 'Oslo') | 42 | there is no zone
          CREATE STREAM w WITH (retention = '30d') | 35 | such as '30 days'
          CREATE STREAM w WITH (retention = '1 month') | 38 | vary in length
          CREATE STREAM w WITH (retention = '0 days') | 35 | at least
          CREATE STREAM w WITH (when_full = 'no') | 35 | 'refuse' or 'drop_oldest'
          CREATE OR REPLACE STREAM IF NOT EXISTS w | 26 | not both
          """)
  void aRefusalNamesThePlaceAndTheCause(String sql, int column, String reason) {
    assertThatThrownBy(() -> Statement.parse(sql))
        .hasMessageStartingWith("line 1, column " + column + ":")
        .hasMessageContaining(reason);
  }

  @Test
  void anyMangledStatementIsReadOrRefused() {
    List<String> words =
        List.of(
            "CREATE OR REPLACE STREAM IF NOT EXISTS w ( a INT NOT NULL , b TEXT ) WITH ( time = 'a[' , retention = '1.2.3 days' ) ; DROP SHOW DESCRIBE ' @time"
                .split(" ", -1));
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      StringBuilder sql = new StringBuilder();
      for (String word : words.subList(0, 1 + random.nextInt(words.size()))) {
        int dice = random.nextInt(20);
        boolean skipped = dice == 0 || (dice < 15 && word.matches("OR|REPLACE"));
        sql.append(skipped ? "" : dice == 1 ? words.get(random.nextInt(words.size())) : word);
        sql.append(' ');
      }
      Throwable thrown = catchThrowable(() -> Statement.parse(sql.toString()));
      assertThat(thrown == null || thrown instanceof QueryException)
          .as("%s: %s", sql, thrown)
          .isTrue();
    }
  }
}

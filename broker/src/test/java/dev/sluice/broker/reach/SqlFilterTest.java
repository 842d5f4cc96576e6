package dev.sluice.broker.reach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.predicate.topic.TopicFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT a+1, b/2 FROM 'x/#'             | SELECT a+1, b/2 FROM 'x/#'
          SELECT * FROM 'x/+/y'                  | SELECT * FROM 'x/+/y'
          SELECT a%2b1 FROM '%2B/$x/%23'         | SELECT a+1 FROM '+/$x/#'
          SELECT a%20, a%250 FROM s              | SELECT a%20, a%250 FROM s
          s like '%23''%2B%' AND t = '%23'       | s like '%23''%2B%' AND t = '#'
          t = 'I LIKE ' AND u = '%23'            | t = 'I LIKE ' AND u = '#'
          SELECT%20a+1%20FROM%20%22%C3%A9%25%22  | SELECT a+1 FROM "é%"
          """)
  void escapesAreReadWhereTheyCanMeanNothingElse(String written, String meant) {
    String filter = SqlFilter.PREFIX + written;
    SqlFilter read = SqlFilter.of(filter);
    assertThat(read.sql()).isEqualTo(meant);
    assertThat(TopicFilter.topicFault(read.topic())).isEmpty();
    assertThat(
            TopicFilter.fault(filter).isPresent() || TopicFilter.of(filter).matches(read.topic()))
        .isTrue();
  }

  @Test
  void aStrayPercentSignInAnEncodedQueryIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SqlFilter.of("$sql/a%20LIKE%20'b%'"))
        .withMessageContaining("%25");
  }
}

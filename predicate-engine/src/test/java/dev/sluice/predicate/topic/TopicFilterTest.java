package dev.sluice.predicate.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.predicate.query.Source;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every short filter against every short topic, with a regular expression as the oracle. */
class TopicFilterTest {
  private static final List<String> TOPICS = paths(List.of("a", "b", "", "$s"), 4);
  private static final List<TopicFilter> FILTERS =
      paths(List.of("a", "", "$s", "+", "#"), 3).stream()
          .filter(text -> !text.contains("#/"))
          .map(TopicFilter::of)
          .toList();

  private static List<String> paths(List<String> levels, int depth) {
    List<String> all = new ArrayList<>();
    for (List<String> last = levels; depth-- > 0; ) {
      all.addAll(last);
      last = last.stream().flatMap(path -> levels.stream().map(next -> path + "/" + next)).toList();
    }
    all.remove("");
    return all;
  }

  private static List<String> oracle(TopicFilter filter) {
    String text = filter.toString();
    String pattern =
        (text.startsWith("+") || text.startsWith("#") ? "(?!\\$)" : "")
            + text.replace("$", "\\$")
                .replace("+", "[^/]*")
                .replace("/#", "(/.*)?")
                .replace("#", ".*");
    return TOPICS.stream().filter(Pattern.compile(pattern).asMatchPredicate()).toList();
  }

  private static Query query(TopicFilter filter) {
    return Query.parse("SELECT * FROM " + Source.of(filter).sql());
  }

  @Test
  void filterAndItsConditionMatchWhatTheStandardSays() {
    Batch messages = Batch.of(TOPICS.stream().map(t -> Reading.of(Envelope.TOPIC, t)).toList());
    for (TopicFilter filter : FILTERS) {
      assertThat(TOPICS.stream().filter(filter::matches))
          .as("%s", filter)
          .isEqualTo(oracle(filter));
      int[] rows = IntStream.range(0, TOPICS.size()).toArray();
      int count = new Evaluator(messages).filter(query(filter).where(), rows, rows.length);
      assertThat(Arrays.stream(rows, 0, count).mapToObj(TOPICS::get)).isEqualTo(oracle(filter));
    }
  }

  @Test
  void filterContainsAnotherJustIfItMatchesAllItsTopicsAndCoversAgree() {
    List<Set<String>> matched = FILTERS.stream().map(each -> Set.copyOf(oracle(each))).toList();
    List<Demand> demands = FILTERS.stream().map(each -> Demand.of(query(each))).toList();
    for (int wide = 0; wide < FILTERS.size(); wide++) {
      Cover cover = new Cover();
      cover.widen(List.of(demands.get(wide)));
      for (int narrow = 0; narrow < FILTERS.size(); narrow++) {
        String pair = FILTERS.get(wide) + " around " + FILTERS.get(narrow);
        boolean contains = matched.get(wide).containsAll(matched.get(narrow));
        assertThat(FILTERS.get(wide).contains(FILTERS.get(narrow))).as(pair).isEqualTo(contains);
        // Boxes know neither that no topic is empty, nor that a third level implies a second.
        if (!contains || !FILTERS.get(narrow).toString().equals("/#")) {
          assertThat(cover.covers(demands.get(narrow))).as(pair).isEqualTo(contains);
        }
      }
    }
  }

  @Test
  void treeAgreesWithItsFiltersAsTheyComeAndGo() {
    List<TopicFilter> held = new ArrayList<>(FILTERS);
    Collections.shuffle(held, new Random(1));
    TopicTree<TopicFilter> tree = new TopicTree<>();
    held.forEach(filter -> tree.put(filter, filter));
    while (!held.isEmpty()) {
      for (int i = 0; i < 10 && !held.isEmpty(); i++) {
        TopicFilter gone = held.remove(0);
        assertThat(tree.remove(gone)).isEqualTo(gone);
        assertThat(tree.remove(gone)).isNull();
      }
      assertThat(tree.size()).isEqualTo(held.size());
      for (String topic : TOPICS) {
        assertThat(tree.matching(topic))
            .containsExactlyInAnyOrderElementsOf(
                held.stream().filter(f -> f.matches(topic)).toList());
      }
    }
  }

  @Test
  void theMostSpecificComesFirstAndNoDepthOverflowsTheStack() {
    List<String> inOrder = List.of("a/b", "a/b/#", "a/+", "a/#", "+/b", "#");
    TopicTree<String> tree = new TopicTree<>();
    inOrder.forEach(filter -> tree.put(TopicFilter.of(filter), filter));
    assertThat(tree.matching("a/b")).isEqualTo(inOrder);

    String deep = "/".repeat(65_535);
    tree.put(TopicFilter.of(deep), "deep");
    assertThat(tree.matching(deep)).containsExactly("deep", "#");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a#", "#/a", "a/#/", "a+", "+a/b", "a/++", "a\0b"})
  void malformedFilterIsRefused(String text) {
    assertThatThrownBy(() -> TopicFilter.of(text)).hasMessageContaining("topic filter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT v FROM 'a/b'                | $mqtt/a/b
          SELECT v FROM "a/b"                | a/b
          SELECT v FROM 'alarm'              | $mqtt/alarm
          SELECT v FROM alarm                | alarm
          SELECT v FROM 'a/#'                | $mqtt/a/#
          SELECT b.@topic FROM x a JOIN 'y' b WITHIN 1 DAY ON a.k = b.k | x
          """)
  void singleQuotesAloneMakeAFilter(String sql, String name) {
    Query query = Query.parse(sql);

    assertThat(query.sources().get(0).name()).isEqualTo(name);
    assertThat(Query.parse(query.sql())).isEqualTo(query);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT v FROM 'a/#/b'                                      | # is a whole level
          SELECT @topic.x FROM 'a/#'                                 | only levels
          SELECT @topic[0] FROM 'a/#'                                | there is no element
          SELECT @topic FROM s                                       | s is a stream
          SELECT s.k FROM 'a/#' JOIN s WITHIN 1 DAY ON s.k = s.k     | need an alias
          """)
  void mistakesAreNamed(String sql, String reason) {
    assertThatThrownBy(() -> Query.parse(sql))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining(reason);
  }
}

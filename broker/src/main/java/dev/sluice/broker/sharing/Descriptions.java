package dev.sluice.broker.sharing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.query.Source;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Covers and field lists as {@code status} and {@code explain} show them. */
public final class Descriptions {
  private static final int MAX_CHARS = 2000;

  /** More terms than this are cut short, however brief each is. */
  private static final int MAX_TERMS = MAX_CHARS / " OR ".length();

  private Descriptions() {}

  /** Cuts long SQL short. */
  public static String shorten(String sql) {
    return Values.abridge(sql, MAX_CHARS, " ...");
  }

  /** Writes a query's condition. Its topic filter, if it has one, comes first and as a filter. */
  public static String of(Expr where) {
    List<Expr> conjuncts = where instanceof Expr.And and ? and.operands() : List.of(where);
    Map<Boolean, List<Expr>> byTopic =
        conjuncts.stream().collect(partitioningBy(Descriptions::testsOnlyTheTopic));
    List<Term> topics = Terms.of(Expr.and(byTopic.getOrDefault(true, List.of())));
    Optional<TopicTerms.Split> split =
        topics.size() == 1 ? TopicTerms.split(topics.get(0)) : Optional.empty();
    return shorten(
        split
            .map(found -> sql(found, byTopic.getOrDefault(false, List.of())))
            .orElseGet(where::sql));
  }

  /** Writes the terms of a cover, with topic filters as filters. */
  static String of(List<Term> terms) {
    return terms.isEmpty()
        ? Expr.FALSE.sql()
        : shorten(
            terms.stream()
                .limit(MAX_TERMS)
                .map(
                    term ->
                        TopicTerms.split(term)
                            .map(found -> sql(found, List.of()))
                            .orElseGet(term::sql))
                .collect(joining(" OR ")));
  }

  /** Lists fields. */
  public static String of(FieldSet fields) {
    return shorten(String.join(", ", fields.paths(Envelope::shown)));
  }

  private static boolean testsOnlyTheTopic(Expr condition) {
    return condition instanceof Path path
        ? path.root().equals(Path.TOPIC)
        : condition.children().stream().allMatch(Descriptions::testsOnlyTheTopic);
  }

  private static String sql(TopicTerms.Split split, List<Expr> more) {
    String topic = "topic " + Source.of(split.filter()).sql();
    Expr rest = Expr.and(Stream.concat(split.rest().stream(), more.stream()).toList());
    if (rest.equals(Expr.TRUE)) {
      return topic;
    }
    return topic + " AND " + (rest instanceof Expr.Or ? "(" + rest.sql() + ")" : rest.sql());
  }
}

package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.FieldsSeen;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Envelope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Finds out which fields a stream, or any source by its {@link Source#name}, has in the network.
 * Names that were seen are cached, so only a name that is new here, or wrong, costs the links a
 * question.
 */
public final class FieldDirectory {
  /** Past this many cached names in all, the streams that were asked about longest ago go. */
  private static final int MAX_CACHED_NAMES = 16_384;

  /** A survey of topics has each origin read its log. Past this rate, names go unchecked. */
  private static final int MAX_TOPIC_SURVEYS = 32;

  private static final Duration TOPIC_SURVEY_PERIOD = Duration.ofMinutes(1);

  /** A name to ask about, which counts as seen wherever any field is. */
  public static final String ANY_FIELD = Envelope.column("*");

  /**
   * The answer about some names. Case is ignored throughout, as it is by queries.
   *
   * @param names those that no origin has seen, and no definition declares
   * @param known if any is unseen, the names that are seen or declared
   * @param certain whether every origin answered, and with all its fields
   */
  public record Unseen(List<String> names, List<String> known, boolean certain) {}

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Function<String, List<String>> declared;
  private final Map<String, Set<String>> cache = new LinkedHashMap<>();
  // For each stream with a survey under way, those who wait for the next one.
  private final Map<String, List<Consumer<Boolean>>> waiting = new HashMap<>();
  private int cachedNames;
  private int topicSurveys;

  FieldDirectory(
      Context context,
      Topology topology,
      Questions questions,
      SeenFields seen,
      Function<String, List<String>> declared) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.declared = declared;
    questions.answer(
        Routed.BodyCase.LIST_FIELDS,
        (asked, reply) ->
            seen.find(
                Source.named(asked.getListFields()),
                found -> reply.accept(Routed.newBuilder().setFieldsSeen(found))));
  }

  /** Asks each broker that has an origin of a stream for its {@link FieldsSeen}. */
  public void survey(String stream, Consumer<Survey.Result> done) {
    List<Site> sites =
        topology.origins(Source.named(stream).stream()).stream().map(Origin::site).toList();
    Survey.ask(context, questions, sites, Routed.newBuilder().setListFields(stream), done);
  }

  /** Returns whether each of some names is known to be seen or declared, without asking. */
  public boolean knowsAll(String stream, Collection<String> names) {
    Set<String> seen = cache.getOrDefault(stream, Set.of());
    List<String> defined = declared.apply(stream);
    return names.stream()
        .allMatch(name -> seen.contains(name) || defined.stream().anyMatch(name::equalsIgnoreCase));
  }

  /** Finds which of some names a stream lacks. If it has them all, it may answer at once. */
  public void unseen(String stream, Collection<String> names, Consumer<Unseen> done) {
    if (knowsAll(stream, names)) {
      done.accept(new Unseen(List.of(), List.of(), true));
      return;
    }
    Consumer<Boolean> answer = certain -> done.accept(compare(stream, names, certain));
    List<Consumer<Boolean>> next = waiting.get(stream);
    if (!maySurvey(stream)) {
      done.accept(new Unseen(List.of(), List.of(), false));
    } else if (next == null) {
      refresh(stream, List.of(answer));
    } else {
      // The survey under way may have missed a field that was published before this call.
      next.add(answer);
    }
  }

  private boolean maySurvey(String stream) {
    if (!Source.named(stream).hasTopics()) {
      return true;
    } else if (topicSurveys == 0) {
      context.loop().schedule(TOPIC_SURVEY_PERIOD, () -> topicSurveys = 0);
    }
    return ++topicSurveys <= MAX_TOPIC_SURVEYS;
  }

  void forget(String stream) {
    Set<String> names = cache.remove(stream);
    cachedNames -= names == null ? 0 : names.size() + 1;
  }

  private void refresh(String stream, List<Consumer<Boolean>> answers) {
    List<Consumer<Boolean>> next = new ArrayList<>();
    waiting.put(stream, next);
    survey(
        stream,
        result -> {
          boolean certain = remember(stream, result);
          answers.forEach(answer -> answer.accept(certain));
          waiting.remove(stream);
          if (!next.isEmpty()) {
            refresh(stream, next);
          }
        });
  }

  /** Caches a survey's names, and returns whether they are all that there are. */
  private boolean remember(String stream, Survey.Result result) {
    boolean certain = result.silent().isEmpty();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (!certain) {
      names.addAll(cache.getOrDefault(stream, Set.of()));
    }
    for (Routed answer : result.answers().values()) {
      certain &= !answer.getFieldsSeen().getCutShort();
      for (FieldsSeen.Field field : answer.getFieldsSeen().getFieldsList()) {
        if (names.size() < MAX_CACHED_NAMES) {
          names.add(field.getName());
        } else {
          certain = false;
        }
      }
    }
    if (!names.stream().allMatch(Envelope::has) && Source.named(stream).hasTopics()) {
      names.add(ANY_FIELD);
    }
    forget(stream);
    while (!cache.isEmpty() && cachedNames + names.size() > MAX_CACHED_NAMES) {
      forget(cache.keySet().iterator().next());
    }
    cache.put(stream, names);
    cachedNames += names.size() + 1;
    return certain;
  }

  private Unseen compare(String stream, Collection<String> names, boolean certain) {
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.addAll(cache.getOrDefault(stream, Set.of()));
    known.addAll(declared.apply(stream));
    List<String> unseen = names.stream().filter(name -> !known.contains(name)).toList();
    return new Unseen(unseen, List.copyOf(known), certain);
  }
}

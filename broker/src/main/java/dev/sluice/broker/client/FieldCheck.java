package dev.sluice.broker.client;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.FieldDirectory;
import dev.sluice.broker.catalog.FieldDirectory.Unseen;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.Failure;
import dev.sluice.readings.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The fields that a subscription's queries name, to be held against those that exist. */
final class FieldCheck {
  /** Past this many names of one stream, no more are checked. */
  private static final int MAX_NAMES = 4096;

  private static final int MAX_SHOWN_NAMES = 20;

  /** The first query that has a name, and whether it is in double quotes there. */
  private record Use(int query, boolean quoted) {}

  private final Map<String, Map<String, Use>> named = new LinkedHashMap<>();
  private final int queries;

  FieldCheck(int queries) {
    this.queries = queries;
  }

  /** Takes the query at an index, with its text as it was written. */
  void add(int index, Query query, String text) {
    for (Source source : query.sources()) {
      Map<String, Use> names =
          named.computeIfAbsent(source.name(), absent -> new LinkedHashMap<>());
      for (String name : namesToCheck(query, source)) {
        if (names.size() < MAX_NAMES && !names.containsKey(name)) {
          names.put(name, new Use(index, text.contains('"' + name.replace("\"", "\"\"") + '"')));
        }
      }
    }
  }

  /** Every message has an envelope, but some have no fields at all for {@code *} to select. */
  private static List<String> namesToCheck(Query query, Source source) {
    if (!source.hasTopics()) {
      return query.namesIn(source);
    }
    List<String> names = new ArrayList<>(query.namesIn(source));
    names.removeIf(Envelope::has);
    if (names.isEmpty() && query.fields().isAll() && !query.fields().wants(Envelope.PAYLOAD)) {
      names.add(FieldDirectory.ANY_FIELD);
    }
    return names;
  }

  /** Returns the {@link Source#name} of each source. */
  Set<String> streams() {
    return named.keySet();
  }

  Set<String> namesOf(String stream) {
    return named.getOrDefault(stream, Map.of()).keySet();
  }

  /** Returns what to tell the author of a name that is not among those known. */
  String notice(String stream, String name, List<String> known) {
    Source source = Source.named(stream);
    String place = queries == 1 ? "" : "query " + (use(stream, name).query() + 1) + ": ";
    List<String> fields = known.stream().filter(each -> !Envelope.has(each)).toList();
    if (!known.contains(Envelope.PAYLOAD)) {
      return "%sno reading of '%s' has had a field '%s' so far%s"
          .formatted(place, source, Envelope.shown(name), cure(stream, name, fields));
    } else if (fields.isEmpty()) {
      return "%sthe latest messages on '%s' are not JSON objects, so they have no fields; use @payload"
          .formatted(place, source);
    }
    return "%snone of the latest messages on '%s' has a field '%s'%s"
        .formatted(place, source, name, cure(stream, name, fields));
  }

  /**
   * Looks for a name that a stream with checked types neither declares nor has seen anywhere.
   * Streams that are {@code resumed} are spared, so that a new definition ends no subscription.
   */
  void findError(Catalog catalog, Set<String> resumed, Consumer<Optional<Failure>> done) {
    Deque<String> typed = new ArrayDeque<>();
    for (String stream : named.keySet()) {
      if (!resumed.contains(stream)
          && catalog
              .definition(stream)
              .filter(defined -> !defined.fields().isEmpty())
              .isPresent()) {
        typed.add(stream);
      }
    }
    checkNext(catalog, typed, done);
  }

  private void checkNext(Catalog catalog, Deque<String> streams, Consumer<Optional<Failure>> done) {
    streams.removeIf(stream -> catalog.fields().knowsAll(stream, namesOf(stream)));
    String stream = streams.poll();
    if (stream == null) {
      done.accept(Optional.empty());
      return;
    }
    catalog
        .fields()
        .unseen(
            stream,
            namesOf(stream),
            unseen -> {
              if (unseen.certain() && !unseen.names().isEmpty()) {
                done.accept(Optional.of(failure(stream, unseen)));
              } else {
                checkNext(catalog, streams, done);
              }
            });
  }

  private Use use(String stream, String name) {
    return requireNonNull(named.getOrDefault(stream, Map.of()).get(name));
  }

  private String cure(String stream, String name, List<String> known) {
    return Spelling.nearest(name, known).map("; the nearest is '%s'"::formatted).orElse("")
        + (use(stream, name).quoted()
            ? "; double quotes make a name, so if text is meant, write '%s'"
                .formatted(name.replace("'", "''"))
            : "");
  }

  private Failure failure(String stream, Unseen unseen) {
    String name = unseen.names().get(0);
    List<String> shown = unseen.known().stream().limit(MAX_SHOWN_NAMES).toList();
    return Failures.badRequest(
            "'%s' has no field '%s'; it has %s%s%s"
                .formatted(
                    stream,
                    name,
                    String.join(", ", shown),
                    shown.size() < unseen.known().size() ? " and more" : "",
                    cure(stream, name, unseen.known())))
        .setQuery(use(stream, name).query() + 1)
        .build();
  }
}

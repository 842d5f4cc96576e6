package dev.sluice.broker.client;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.FieldDirectory.Unseen;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Failure;
import java.util.ArrayDeque;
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

  /** For each stream and name, the index of the first query that has it. */
  private final Map<String, Map<String, Integer>> named = new LinkedHashMap<>();

  void add(int index, Query query) {
    for (String stream : query.streams()) {
      Map<String, Integer> names = named.computeIfAbsent(stream, absent -> new LinkedHashMap<>());
      for (String name : query.namesIn(stream)) {
        if (names.size() < MAX_NAMES) {
          names.putIfAbsent(name, index);
        }
      }
    }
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
    streams.removeIf(stream -> catalog.fields().knowsAll(stream, namesOf(stream).keySet()));
    String stream = streams.poll();
    if (stream == null) {
      done.accept(Optional.empty());
      return;
    }
    catalog
        .fields()
        .unseen(
            stream,
            namesOf(stream).keySet(),
            unseen -> {
              if (unseen.certain() && !unseen.names().isEmpty()) {
                done.accept(Optional.of(failure(stream, unseen)));
              } else {
                checkNext(catalog, streams, done);
              }
            });
  }

  private Map<String, Integer> namesOf(String stream) {
    return named.getOrDefault(stream, Map.of());
  }

  private Failure failure(String stream, Unseen unseen) {
    String name = unseen.names().get(0);
    List<String> shown = unseen.known().stream().limit(MAX_SHOWN_NAMES).toList();
    return Failures.badRequest(
            "'%s' has no field '%s'; it has %s%s"
                .formatted(
                    stream,
                    name,
                    String.join(", ", shown),
                    shown.size() < unseen.known().size() ? " and more" : ""))
        .setQuery(namesOf(stream).getOrDefault(name, 0) + 1)
        .build();
  }
}

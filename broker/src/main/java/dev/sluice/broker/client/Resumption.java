package dev.sluice.broker.client;

import static java.util.stream.Collectors.toSet;

import dev.sluice.predicate.query.Expr;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.proto.wire.Subscribe;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the cursor in a request holds for each stream and operator. Immutable. */
final class Resumption {
  private final Subscribe request;
  private final Map<String, StreamCursor> byStream = new LinkedHashMap<>();

  Resumption(Subscribe request) {
    this.request = request;
    request.getCursor().getStreamsList().forEach(each -> byStream.put(each.getStream(), each));
  }

  /** Returns the streams that are resumed. */
  Set<String> streams() {
    return byStream.keySet();
  }

  Optional<StreamCursor> of(String stream) {
    return Optional.ofNullable(byStream.get(stream));
  }

  /** Returns what the subscription adds to the condition of each filter on a stream. */
  Expr timeRange(String stream) {
    StreamCursor cursor =
        of(stream).orElseGet(() -> Starts.cursorFor(stream, request.getFrom(), 0));
    return Starts.timeRange(cursor, request.getTo());
  }

  /** Gives each query the cursor that it saved, wherever it stood; else, if edited, its place's. */
  List<OperatorCursor> of(List<Compiled.Operated> queries) {
    Set<Long> unedited = queries.stream().map(Compiled.Operated::fingerprint).collect(toSet());
    Map<Integer, OperatorCursor> byIndex = new HashMap<>();
    Map<Long, OperatorCursor> byFingerprint = new HashMap<>();
    for (OperatorCursor each : request.getCursor().getOperatorsList()) {
      byIndex.put(each.getQuery(), each);
      byFingerprint.putIfAbsent(each.getFingerprint(), each);
    }
    List<OperatorCursor> saved = new ArrayList<>();
    for (Compiled.Operated query : queries) {
      OperatorCursor none = OperatorCursor.getDefaultInstance();
      OperatorCursor here = byIndex.getOrDefault(query.index(), none);
      saved.add(
          here.getFingerprint() == query.fingerprint()
              ? here
              : byFingerprint.getOrDefault(
                  query.fingerprint(), unedited.contains(here.getFingerprint()) ? none : here));
    }
    return saved;
  }
}

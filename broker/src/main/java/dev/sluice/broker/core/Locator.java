package dev.sluice.broker.core;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Questions;
import dev.sluice.proto.wire.Locate;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Routed;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Answers questions about positions in this broker's own origins. */
final class Locator {
  private final Log log;
  private final Map<String, Map<Long, Log.OriginState>> byStream = new LinkedHashMap<>();

  Locator(Log log, Questions questions) {
    this.log = log;
    log.origins().forEach(this::update);
    questions.answer(Routed.BodyCase.LOCATE, (asked, reply) -> answer(asked.getLocate(), reply));
  }

  private void answer(Locate locate, Consumer<Routed.Builder> reply) {
    if (locate.hasAgeNanos()) {
      // An age would grow while it waited.
      locate(locate, reply);
    } else {
      log.whenCurrent(locate.getStream(), () -> locate(locate, reply));
    }
  }

  /** Takes an origin's latest state, and returns whether the origin is new. */
  boolean update(Log.OriginState origin) {
    return byStream
            .computeIfAbsent(origin.stream(), stream -> new LinkedHashMap<>(2))
            .put(origin.id(), origin)
        == null;
  }

  void remove(Log.OriginState origin) {
    byStream.computeIfPresent(
        origin.stream(),
        (stream, all) -> all.remove(origin.id()) != null && all.isEmpty() ? null : all);
  }

  Collection<Log.OriginState> origins(String stream) {
    return byStream.getOrDefault(stream, Map.of()).values();
  }

  Collection<Log.OriginState> origins() {
    return byStream.values().stream().flatMap(all -> all.values().stream()).toList();
  }

  private void locate(Locate locate, Consumer<Routed.Builder> reply) {
    List<Log.OriginState> origins = List.copyOf(origins(locate.getStream()));
    Positions.Builder positions = Positions.newBuilder();
    log.denial(locate.getStream()).ifPresent(positions::setDenial);
    if (origins.isEmpty()) {
      reply.accept(Routed.newBuilder().setPositions(positions));
    }
    for (Log.OriginState origin : origins) {
      LongConsumer found =
          position -> {
            positions
                .addEntriesBuilder()
                .setOrigin(origin.id())
                .setEpoch(origin.lineage().latest())
                .setPosition(position);
            if (positions.getEntriesCount() == origins.size()) {
              reply.accept(Routed.newBuilder().setPositions(positions));
            }
          };
      switch (locate.getTargetCase()) {
        case AGE_NANOS -> log.seekAge(origin.id(), locate.getAgeNanos(), found);
        case TIME_NANOS -> {
          if (positions.hasDenial()) {
            found.accept(0);
          } else {
            log.seekTime(origin.id(), locate.getTimeNanos(), found);
          }
        }
        case TARGET_NOT_SET -> found.accept(origin.head());
      }
    }
  }
}

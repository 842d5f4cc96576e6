package dev.sluice.broker.core;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Questions;
import dev.sluice.proto.wire.Locate;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Routed;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Answers questions about positions in this broker's own origins. */
final class Locator {
  private final Log log;
  private final Map<String, Log.OriginState> byStream = new LinkedHashMap<>();

  Locator(Log log, Questions questions) {
    this.log = log;
    log.origins().forEach(this::update);
    questions.answer(Routed.BodyCase.LOCATE, (asked, reply) -> locate(asked.getLocate(), reply));
  }

  /** Takes an origin's latest state, and returns whether the origin is new. */
  boolean update(Log.OriginState origin) {
    return byStream.put(origin.stream(), origin) == null;
  }

  Log.@Nullable OriginState origin(String stream) {
    return byStream.get(stream);
  }

  Collection<Log.OriginState> origins() {
    return byStream.values();
  }

  private void locate(Locate locate, Consumer<Routed.Builder> reply) {
    Log.OriginState origin = byStream.get(locate.getStream());
    if (origin == null) {
      reply.accept(Routed.newBuilder().setPositions(Positions.getDefaultInstance()));
      return;
    }
    LongConsumer found =
        position -> {
          Positions.Builder positions = Positions.newBuilder();
          positions
              .addEntriesBuilder()
              .setOrigin(origin.id())
              .setEpoch(origin.lineage().latest())
              .setPosition(position);
          reply.accept(Routed.newBuilder().setPositions(positions));
        };
    switch (locate.getTargetCase()) {
      case AGE_NANOS -> log.seekAge(origin.id(), locate.getAgeNanos(), found);
      case TIME_NANOS -> log.seekTime(origin.id(), locate.getTimeNanos(), found);
      case TARGET_NOT_SET -> found.accept(origin.head());
    }
  }
}

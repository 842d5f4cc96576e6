package dev.sluice.client.session;

import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.StreamCursor;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A subscription's cursor, taken apart so that it can move. What the SDK does not know is kept. */
final class Progress {
  private static final class Stream {
    final Set<Long> locatedBrokers = new LinkedHashSet<>();
    final Map<Long, Place> places = new LinkedHashMap<>();
    StreamCursor rest;

    Stream(String name) {
      rest = StreamCursor.newBuilder().setStream(name).build();
    }
  }

  private final Map<String, Stream> streams = new LinkedHashMap<>();
  private Cursor rest = Cursor.getDefaultInstance();

  /** Takes another cursor while no lane is followed. Places that stay keep their holds. */
  void replace(Cursor cursor) {
    Map<String, Stream> before = Map.copyOf(streams);
    streams.clear();
    rest = cursor.toBuilder().clearStreams().build();
    for (StreamCursor given : cursor.getStreamsList()) {
      Stream old = before.get(given.getStream());
      Stream stream = stream(given.getStream());
      stream.rest = given.toBuilder().clearLocatedBrokers().clearOrigins().build();
      stream.locatedBrokers.addAll(given.getLocatedBrokersList());
      for (OriginCursor origin : given.getOriginsList()) {
        Mark mark = new Mark(origin.getEpochsList(), origin.getPosition());
        Place place = old == null ? null : old.places.get(origin.getOrigin());
        if (place == null) {
          place = new Place(origin.getStart(), mark);
        } else {
          place.reset(origin.getStart(), mark);
        }
        stream.places.put(origin.getOrigin(), place);
      }
    }
  }

  void locate(String stream, List<Long> brokers) {
    stream(stream).locatedBrokers.addAll(brokers);
  }

  /** Follows a lane. A subscription that is new to its origin starts where the lane stands. */
  void follow(Lanes.Track track, Lanes lanes) {
    stream(track.stream)
        .places
        .computeIfAbsent(track.origin, origin -> new Place(track.mark().position(), track.mark()))
        .follow(track, lanes);
  }

  /** Returns the place that follows this lane, if one does. */
  @Nullable Place on(Lanes.Track track) {
    Stream stream = streams.get(track.stream);
    Place place = stream == null ? null : stream.places.get(track.origin);
    return place != null && place.track() == track ? place : null;
  }

  List<Place> places() {
    return streams.values().stream().flatMap(stream -> stream.places.values().stream()).toList();
  }

  Cursor toCursor(Function<Place, Mark> markOf) {
    Cursor.Builder cursor = rest.toBuilder();
    for (Stream stream : streams.values()) {
      StreamCursor.Builder built = stream.rest.toBuilder();
      built.addAllLocatedBrokers(stream.locatedBrokers);
      stream.places.forEach(
          (origin, place) -> {
            Mark mark = markOf.apply(place);
            built.addOrigins(
                OriginCursor.newBuilder()
                    .setOrigin(origin)
                    .addAllEpochs(mark.epochs())
                    .setStart(place.start())
                    .setPosition(mark.position()));
          });
      cursor.addStreams(built);
    }
    return cursor.build();
  }

  private Stream stream(String name) {
    return streams.computeIfAbsent(name, Stream::new);
  }
}

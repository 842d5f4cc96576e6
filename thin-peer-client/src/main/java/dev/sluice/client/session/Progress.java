package dev.sluice.client.session;

import static java.util.stream.Collectors.toSet;

import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.StreamCursor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A subscription's cursor, taken apart so that it can move. What the SDK does not know is kept. */
final class Progress {
  /** Chooses between what has been received and what has been dealt with. */
  private interface Viewpoint {
    <T> T of(Standing<T> standing);
  }

  private static final class Stream {
    final Set<Long> locatedBrokers = new LinkedHashSet<>();
    final Map<Long, Place> places = new LinkedHashMap<>();
    StreamCursor rest;

    Stream(String name) {
      rest = StreamCursor.newBuilder().setStream(name).build();
    }
  }

  private final Map<String, Stream> streams = new LinkedHashMap<>();
  private final Map<Integer, Checkpoint> checkpoints = new TreeMap<>();
  private Cursor rest = Cursor.getDefaultInstance();

  /** The cursor after the last rows, unless more than positions has changed since. */
  private @Nullable Trail trail;

  /** Takes another cursor while no lane is followed. Places that stay keep their holds. */
  void replace(Cursor cursor) {
    Map<String, Stream> before = Map.copyOf(streams);
    streams.clear();
    trail = null;
    rest = cursor.toBuilder().clearStreams().clearOperators().build();
    checkpoints
        .keySet()
        .retainAll(
            cursor.getOperatorsList().stream().map(OperatorCursor::getQuery).collect(toSet()));
    for (OperatorCursor given : cursor.getOperatorsList()) {
      checkpoints.computeIfAbsent(given.getQuery(), query -> new Checkpoint()).moveTo(given);
    }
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
    trail = null;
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

  @Nullable Checkpoint checkpoint(int query) {
    return checkpoints.get(query);
  }

  List<Standing<?>> standings() {
    List<Standing<?>> all = new ArrayList<>(places());
    all.addAll(checkpoints.values());
    return all;
  }

  Cursor received() {
    return toCursor(Standing::received);
  }

  /** Returns what has been dealt with, as if the oldest hold on {@code spent} had gone. */
  Cursor dealt(@Nullable Standing<?> spent) {
    return toCursor(
        new Viewpoint() {
          @Override
          public <T> T of(Standing<T> standing) {
            return standing == spent ? standing.dealtNext() : standing.dealt();
          }
        });
  }

  /**
   * Returns what has been dealt with once the oldest hold on {@code spent} has gone. It must be
   * asked for every event that has rows, in turn. Among many origins, those without rows may stand
   * a little short of ranges in which nothing matched.
   */
  Trail after(Standing<?> spent) {
    Lanes.Track track = spent instanceof Place place ? place.track() : null;
    if (trail == null || trail.isSpent() || track == null) {
      trail = new Trail(dealt(spent));
    } else {
      Place place = (Place) spent;
      trail = trail.then(track.stream, place.toCursor(track.origin, place.dealtNext()));
    }
    return trail;
  }

  private Cursor toCursor(Viewpoint viewpoint) {
    Cursor.Builder cursor = rest.toBuilder();
    checkpoints.values().forEach(checkpoint -> cursor.addOperators(viewpoint.of(checkpoint)));
    for (Stream stream : streams.values()) {
      StreamCursor.Builder built = stream.rest.toBuilder();
      built.addAllLocatedBrokers(stream.locatedBrokers);
      stream.places.forEach(
          (origin, place) -> built.addOrigins(place.toCursor(origin, viewpoint.of(place))));
      cursor.addStreams(built);
    }
    return cursor.build();
  }

  private Stream stream(String name) {
    trail = streams.containsKey(name) ? trail : null;
    return streams.computeIfAbsent(name, Stream::new);
  }
}

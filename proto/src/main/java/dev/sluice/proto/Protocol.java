package dev.sluice.proto;

import dev.sluice.proto.wire.Hello;
import dev.sluice.readings.Envelope;
import java.time.Duration;
import java.util.Optional;

/** What both ends of a connection must agree on. */
public final class Protocol {
  /** The oldest version that this build speaks. */
  public static final int LOWEST_VERSION = 1;

  /** The newest version that this build speaks. */
  public static final int HIGHEST_VERSION = 1;

  /** The version of the cursors that this build writes, and the newest that it reads. */
  public static final int CURSOR_VERSION = 1;

  /** The largest frame, before compression. A larger one closes the connection. */
  public static final int MAX_FRAME_BYTES = 16 << 20;

  /** The largest reading, by {@link dev.sluice.readings.Batch#weight}. */
  public static final int MAX_READING_BYTES = 4 << 20;

  /** The longest query. At three bytes a character, it still fits a frame. */
  public static final int MAX_QUERY_CHARS = 4_000_000;

  /** An end that has sent nothing for this long sends a ping. */
  public static final Duration PING_INTERVAL = Duration.ofSeconds(10);

  /** A link or a broker from which no byte has come for this long is taken to be dead. */
  public static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);

  /** The stream in which each broker records what its operator should know. */
  public static final String EVENTS_STREAM = "_events";

  /** The longest name of a stream. */
  public static final int MAX_STREAM_NAME_CHARS = 255;

  private Protocol() {}

  /** Starts a Hello with this build's versions. */
  public static Hello.Builder hello() {
    return Hello.newBuilder().setLowestVersion(LOWEST_VERSION).setHighestVersion(HIGHEST_VERSION);
  }

  /** Returns why this build cannot talk to the sender of a Hello, if it cannot. */
  public static Optional<String> versionFault(Hello theirs) {
    if (theirs.getLowestVersion() <= HIGHEST_VERSION
        && theirs.getHighestVersion() >= LOWEST_VERSION) {
      return Optional.empty();
    }
    return Optional.of(
        "one end speaks protocol versions %d to %d and the other %d to %d; upgrade the older one"
            .formatted(
                theirs.getLowestVersion(),
                theirs.getHighestVersion(),
                LOWEST_VERSION,
                HIGHEST_VERSION));
  }

  /** Returns why readings cannot be published under a name, if they cannot. */
  public static Optional<String> streamNameFault(String stream) {
    if (stream.isBlank() || stream.length() > MAX_STREAM_NAME_CHARS) {
      return Optional.of("a stream's name has 1 to " + MAX_STREAM_NAME_CHARS + " characters");
    } else if (stream.chars().anyMatch(Character::isISOControl)) {
      return Optional.of("a stream's name has no control characters");
    } else if (stream.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      // UTF-8 cannot hold it, so the name would be stored as another.
      return Optional.of("a stream's name has half of a surrogate pair");
    } else if (stream.equals(EVENTS_STREAM)) {
      return Optional.of("only brokers publish to '" + EVENTS_STREAM + "'");
    } else if ((stream + "/").startsWith(Envelope.TOPICS_STREAM + "/")) {
      return Optional.of("the name '" + stream + "' is kept for messages that come by MQTT");
    }
    return Optional.empty();
  }

  /** Throws {@link IllegalArgumentException} for a query past {@link #MAX_QUERY_CHARS}. */
  public static void requireShortQuery(String query) {
    if (query.length() > MAX_QUERY_CHARS) {
      throw new IllegalArgumentException(
          "a query has " + query.length() + " characters; the limit is " + MAX_QUERY_CHARS);
    }
  }
}

package dev.sluice.broker.http.query;

import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** How one format spells an answer. Each call makes one write, which is a WebSocket's message. */
public interface Wording {
  /** What an answer says besides its rows. */
  enum Kind {
    /** The query is in force at every origin within reach. */
    SUBSCRIBED,
    /** The broker has something to say. */
    NOTICE,
    /** The cursor has moved, though no row has come. */
    CURSOR,
    /** A one-time query has had all its rows. */
    END,
    /** The query has failed. */
    FAILURE,
    /** The broker is stopping, or the caller has been put out. The query may be resumed. */
    INTERRUPTION;

    /** Returns the name that readers know it by. */
    String label() {
      return this == FAILURE || this == INTERRUPTION ? "problem" : name().toLowerCase(Locale.ROOT);
    }
  }

  /** Writes rows until the page is {@linkplain Page#hasRow done}. */
  void rows(Page page);

  /** Writes an event, if this format has it. The cursor covers all that has been written. */
  void event(ByteBuf out, Kind kind, Map<String, Object> fields, String cursor);

  /** Writes something that means nothing, if this format has it. */
  void heartbeat(ByteBuf out);

  /** Returns an event's fields, and then the cursor. */
  static Map<String, Object> withCursor(Map<String, Object> fields, String cursor) {
    Map<String, Object> all = new LinkedHashMap<>(fields);
    all.put("cursor", cursor);
    return all;
  }
}

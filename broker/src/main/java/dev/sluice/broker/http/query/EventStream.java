package dev.sluice.broker.http.query;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.formats.output.JsonValues;
import io.netty.buffer.ByteBuf;
import java.util.Map;

/**
 * An answer as Server-Sent Events. A connection may break between any two events, so each has the
 * cursor that follows it as its id.
 *
 * <p>EventSource reconnects whenever a stream ends, until it is answered with 204. So the id of an
 * answer's last event has a mark, by which that reconnect is known.
 */
final class EventStream implements Wording {
  static final String MEDIA_TYPE = "text/event-stream";

  private static final String ENDED = "~end";
  private static final String FAILED = "~failed";

  /** Leaves room for a request's other headers. */
  private static final int MAX_ID_CHARS = HttpLimits.HEAD_BYTES / 2;

  /** Returns whether the reader who sends this id has had all that its request can give. */
  static boolean isOver(String lastId, boolean oneTime) {
    return lastId.endsWith(FAILED) || (oneTime && lastId.endsWith(ENDED));
  }

  /** Returns the cursor's token in an id. */
  static String cursorOf(String id) {
    int mark = id.indexOf('~');
    return mark < 0 ? id : id.substring(0, mark);
  }

  @Override
  public void rows(Page page) {
    while (page.hasRow()) {
      page.out.writeCharSequence("data: ", US_ASCII);
      page.print(page.batch());
      endEvent(page.out, page.cursor());
    }
  }

  @Override
  public void event(ByteBuf out, Kind kind, Map<String, Object> fields, String cursor) {
    out.writeCharSequence("event: " + kind.label() + "\ndata: ", US_ASCII);
    out.writeBytes(JsonValues.bytes(fields)).writeByte('\n');
    switch (kind) {
      case END -> endEvent(out, cursor + ENDED);
      case FAILURE -> endEvent(out, (cursor.length() < MAX_ID_CHARS / 2 ? cursor : "") + FAILED);
      case INTERRUPTION -> out.writeByte('\n');
      case SUBSCRIBED, NOTICE, CURSOR -> endEvent(out, cursor);
    }
  }

  @Override
  public void heartbeat(ByteBuf out) {
    out.writeCharSequence(":\n\n", US_ASCII);
  }

  private static void endEvent(ByteBuf out, String id) {
    if (id.length() > MAX_ID_CHARS) {
      throw Problem.badRequest(
          "this query's cursor is too long for Last-Event-ID; use JSON Lines or a WebSocket");
    }
    out.writeCharSequence("id: " + id + "\n\n", US_ASCII);
  }
}

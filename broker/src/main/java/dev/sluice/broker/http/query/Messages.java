package dev.sluice.broker.http.query;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sluice.formats.output.JsonValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An answer as a WebSocket's messages, each of which names its subscription. */
public final class Messages implements Wording {
  private final Object id;

  /** Makes the wording of the subscription that its client knows by this text or number. */
  public Messages(Object id) {
    this.id = id;
  }

  /** Returns a message that answers the one with this id, if that had any. */
  public static ByteBuf reply(String type, @Nullable Object id, Map<String, Object> fields) {
    Map<String, @Nullable Object> all = new LinkedHashMap<>();
    all.put("type", type);
    all.put("id", id);
    // A problem's own type is always about:blank, which RFC 9457 lets a reader assume.
    fields.forEach(all::putIfAbsent);
    return Unpooled.wrappedBuffer(JsonValues.bytes(all));
  }

  @Override
  public void rows(Page page) {
    ByteBuf out = page.out;
    out.writeCharSequence("{\"type\":\"rows\",\"id\":", US_ASCII);
    out.writeBytes(JsonValues.bytes(id)).writeCharSequence(",\"rows\":[", US_ASCII);
    while (page.hasRow()) {
      page.print(page.batch());
      out.setByte(out.writerIndex() - 1, ',');
    }
    out.setByte(out.writerIndex() - 1, ']');
    out.writeCharSequence(",\"cursor\":\"" + page.cursor() + "\"}", US_ASCII);
  }

  @Override
  public void event(ByteBuf out, Kind kind, Map<String, Object> fields, String cursor) {
    out.writeBytes(reply(kind.label(), id, Wording.withCursor(fields, cursor)));
  }

  /** The socket has pings of its own. */
  @Override
  public void heartbeat(ByteBuf out) {}
}

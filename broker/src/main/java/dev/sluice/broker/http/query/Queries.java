package dev.sluice.broker.http.query;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.Parameters;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.broker.http.server.Route;
import dev.sluice.formats.time.Moments;
import dev.sluice.proto.CursorToken;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Values;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code /query}, and the parameters that it shares with a WebSocket's subscriptions. */
public final class Queries {
  /** What says which rows are wanted. */
  public static final List<String> PARAMETERS = List.of("sql", "from", "to", "cursor");

  private static final String PATH = "/query";
  private static final String NOW = "now";

  private enum Format {
    JSON,
    SSE
  }

  private final Readers readers;
  private final Loop loop;

  /** Makes a door's way to answer queries. */
  public Queries(Readers readers, Loop loop) {
    this.readers = readers;
    this.loop = loop;
  }

  /** Returns its routes. */
  public List<Route> routes() {
    List<String> names =
        Stream.concat(PARAMETERS.stream(), Stream.of("format", "cursors")).toList();
    return List.of(
        Route.get(PATH, this::onQuery).streaming().taking(names),
        Route.of(HttpMethod.POST, PATH, Route.Payload.SQL, this::onQuery)
            .streaming()
            .taking(names));
  }

  /** Reads the {@link #PARAMETERS}, or throws a {@link Problem}. */
  public static Subscribe.Builder read(Parameters given) {
    return read(given, given.get("cursor"));
  }

  private static Subscribe.Builder read(Parameters given, @Nullable String cursor) {
    String sql = given.require("sql");
    String from = requireNonNullElse(given.get("from"), NOW);
    String to = given.get("to");
    Subscribe.Builder query = Subscribe.newBuilder().addQueries(sql);
    Instant now = Instant.now();
    try {
      Protocol.requireShortQuery(sql);
      if (from.equals("start")) {
        query.getFromBuilder().setKind(Bound.Kind.START);
      } else {
        query.setFrom(bound(from, now, "'from' takes now, start, a time or an age such as 10m"));
      }
      if (to != null) {
        query.setTo(bound(to, now, "'to' takes now, a time or an age such as 10m"));
      }
      if (cursor != null && !cursor.isBlank()) {
        query.setCursor(CursorToken.parse(EventStream.cursorOf(cursor)));
      }
    } catch (IllegalArgumentException e) {
      throw Problem.badRequest(String.valueOf(e.getMessage()));
    }
    if (query.getFrom().getKind() == Bound.Kind.TIME
        && query.getTo().getKind() == Bound.Kind.TIME
        && query.getTo().getTimeNanos() < query.getFrom().getTimeNanos()) {
      throw Problem.badRequest("to=" + to + " lies before from=" + from);
    }
    return query;
  }

  private static Bound.Builder bound(String text, Instant now, String usage) {
    return text.equals(NOW)
        ? Bound.newBuilder().setKind(Bound.Kind.NOW)
        : Bound.newBuilder()
            .setKind(Bound.Kind.TIME)
            .setTimeNanos(Values.epochNanos(Moments.parse(text, now, usage)));
  }

  private void onQuery(Exchange exchange) {
    Parameters given = exchange.parameters();
    // A reconnect repeats the URL, so the header is the later of the two.
    String lastId = requireNonNullElse(exchange.header("last-event-id"), "");
    if (EventStream.isOver(lastId, given.get("to") != null)) {
      exchange.respondWithNothing();
      return;
    }
    Subscribe.Builder query = read(given, lastId.isBlank() ? given.get("cursor") : lastId);
    Format format = given.choice("format", Format.values());
    String accepted = requireNonNullElse(exchange.header(HttpHeaderNames.ACCEPT), "");
    boolean events =
        format != null ? format == Format.SSE : accepted.contains(EventStream.MEDIA_TYPE);
    Answer answer =
        readers.open(
            exchange.caller(),
            query,
            events ? new EventStream() : new JsonLines(given.isSet("cursors")),
            new Response(exchange, events));
    var unused = exchange.closed().thenRunAsync(answer::close, loop);
    if (!query.hasTo()) {
      // Only a write would show whether the client still listens, and the next may be far off.
      unused = exchange.hungUp().thenRunAsync(answer::drop, loop);
    }
  }

  /** An answer as the body of a response. */
  private record Response(Exchange exchange, boolean isEvents) implements Outlet {
    @Override
    public Channel channel() {
      return exchange.channel();
    }

    @Override
    public void begin() {
      exchange.beginStream(isEvents ? EventStream.MEDIA_TYPE : JsonLines.MEDIA_TYPE);
    }

    @Override
    public void refuse(Problem problem) {
      exchange.fail(problem);
    }

    @Override
    public ChannelFuture write(ByteBuf bytes) {
      return exchange.write(bytes);
    }

    /** A browser may drop the last events of a stream that breaks off, so only lines do. */
    @Override
    public void end(boolean whole) {
      exchange.endStream(whole || isEvents);
    }
  }
}

package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.formats.input.Gzip;
import io.netty.channel.Channel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.zip.ZipException;

/** What all of a door's connections share. It decides what becomes of each request. */
public final class Server {
  private static final int MAX_SQL_BYTES = 16 << 20;
  private static final int MAX_IGNORED_BYTES = 64 << 10;
  private static final int CONTENT_BYTES = 64 << 10;
  private static final String SQL = "sql";

  final HttpLimits limits;
  final Spool spool;
  final Crowd crowd;
  final Context context;
  private final Origins origins;
  private final Logins logins;
  private final List<Route> routes;

  /** Makes a server. Where the paths of several routes fit a request, the longest wins. */
  public Server(
      Context context,
      HttpLimits limits,
      Spool spool,
      Origins origins,
      Logins logins,
      List<Route> routes) {
    this.context = context;
    this.limits = limits;
    this.spool = spool;
    this.origins = origins;
    this.logins = logins;
    this.crowd = new Crowd(limits.connections());
    this.routes =
        routes.stream()
            .sorted(
                Comparator.<Route>comparingInt(route -> -route.prefix().length())
                    .thenComparing(Route::path))
            .toList();
  }

  /** Serves a new connection. Called on its thread. */
  public void accept(SocketChannel channel) {
    HttpDecoderConfig decoding =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(HttpLimits.HEAD_BYTES)
            .setMaxHeaderSize(HttpLimits.HEAD_BYTES)
            .setMaxChunkSize(CONTENT_BYTES);
    Unfinished unfinished = new Unfinished(spool.room());
    Conversation conversation = new Conversation(this, channel, unfinished);
    channel.config().setAllowHalfClosure(true);
    channel.pipeline().addLast(unfinished, new HttpServerCodec(decoding), conversation);
    crowd.enter(channel).ifPresent(this::drop);
  }

  /** Returns how many connections are open. */
  public int connections() {
    return crowd.size();
  }

  /** Closes the connection of a client that has reached a ceiling. */
  void drop(Channel channel) {
    count(Counter.HTTP_CLIENTS_DROPPED);
    var unused = channel.close();
  }

  void count(Counter counter) {
    context.loop().execute(() -> context.count(counter));
  }

  /** Returns the route of a request whose head has come, or throws a {@link Problem}. */
  Route admit(Exchange exchange) {
    origins.admit(exchange);
    Route route = find(exchange);
    exchange.setRoute(route);
    if (!route.isOpen()) {
      origins.requireKnownPage(exchange);
      exchange.setCaller(logins.admit(exchange));
      exchange.parameters().allow(route.parameters());
    }
    route.check().accept(exchange);
    return route;
  }

  private Route find(Exchange exchange) {
    HttpMethod method = exchange.method();
    List<Route> found = new ArrayList<>();
    for (Route route : routes) {
      if (found.isEmpty()
          ? route.matches(exchange.path())
          : route.path().equals(found.get(0).path())) {
        found.add(route);
      }
    }
    for (Route route : found) {
      if (route.methods().contains(method)) {
        return route;
      }
    }
    if (found.isEmpty()) {
      throw new Problem(
          NOT_FOUND, "there is nothing at " + exchange.path() + "; /openapi.json lists what is");
    }
    String methods =
        found.stream()
            .flatMap(route -> route.methods().stream())
            .map(HttpMethod::name)
            .collect(Collectors.joining(", "));
    exchange.header(HttpHeaderNames.ALLOW, methods);
    if (!method.equals(HttpMethod.OPTIONS)) {
      throw new Problem(METHOD_NOT_ALLOWED, exchange.path() + " takes " + methods);
    }
    return Route.get(exchange.path(), asked -> origins.preflight(asked, methods)).open();
  }

  /** Throws a {@link Problem} if a route's body may not be so long. */
  void requireFits(Route route, long bodyBytes) {
    long limit =
        switch (route.payload()) {
          case NONE -> MAX_IGNORED_BYTES;
          case SQL -> MAX_SQL_BYTES;
          case READINGS -> limits.bodyBytes();
        };
    requireAtMost(limit, bodyBytes);
  }

  private static void requireAtMost(long limit, long bodyBytes) {
    if (bodyBytes > limit) {
      throw new Problem(
          REQUEST_ENTITY_TOO_LARGE, "the body is over the limit of " + limit + " bytes");
    }
  }

  /** Hands a whole request to its route, and with it the duty to close the body. */
  void dispatch(Route route, Exchange exchange, Body body) {
    Runnable handle = () -> context.loop().execute(() -> handle(route, exchange));
    if (route.payload() == Route.Payload.READINGS) {
      exchange.setBody(body);
      handle.run();
    } else if (route.payload() == Route.Payload.NONE || body.size() == 0) {
      body.close();
      handle.run();
    } else {
      exchange.failIfFails(
          CompletableFuture.runAsync(() -> addSql(route, exchange, body), spool.thread())
              .thenRun(handle));
    }
  }

  private void handle(Route route, Exchange exchange) {
    context.count(Counter.HTTP_REQUESTS);
    try {
      route.handler().accept(exchange);
    } catch (RuntimeException e) {
      exchange.fail(Problem.of(e));
    }
  }

  /** Goes by the text and not its media type, since curl calls everything a form. */
  private static void addSql(Route route, Exchange exchange, Body body) {
    String text = textOf(body);
    Parameters all = exchange.parameters();
    if (text.stripLeading().startsWith("{")) {
      all.addAll(Parameters.ofJson(text.getBytes(UTF_8), null));
    } else if (route.parameters().stream().anyMatch(name -> text.startsWith(name + "="))) {
      all.addAll(Parameters.ofForm(text));
    } else {
      all.add(SQL, text);
    }
    all.allow(route.parameters());
  }

  /** Closes the body. Text in another encoding is refused, since it would match the wrong rows. */
  private static String textOf(Body body) {
    try (body;
        InputStream raw = body.open();
        InputStream plain = Gzip.unpack(raw)) {
      byte[] bytes = plain.readNBytes(MAX_SQL_BYTES + 1);
      requireAtMost(MAX_SQL_BYTES, bytes.length);
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw Problem.badRequest("the body is not UTF-8; encode it so");
    } catch (ZipException | EOFException e) {
      throw Problem.badRequest("the body's gzip data is cut short or damaged");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

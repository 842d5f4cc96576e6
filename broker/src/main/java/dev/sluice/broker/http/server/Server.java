package dev.sluice.broker.http.server;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import io.netty.channel.Channel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What all of a door's connections share. It decides what becomes of each request. */
public final class Server {

  private static final int MAX_IGNORED_BYTES = 64 << 10;
  private static final int CONTENT_BYTES = 64 << 10;

  final HttpLimits limits;
  final Spool spool;
  final Crowd crowd;
  final Context context;
  private final Origins origins;
  private final Logins logins;
  private final Routes routes;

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
    this.routes = new Routes(routes, origins);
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
    Route route = routes.find(exchange);
    exchange.setRoute(route);
    if (!route.isOpen()) {
      origins.requireKnownPage(exchange);
      exchange.setCaller(logins.admit(exchange));
      exchange.parameters().allow(route.parameters());
    }
    route.check().accept(exchange);
    return route;
  }

  /** Throws a {@link Problem} if a route's body may not be so long. */
  void requireFits(Route route, long bodyBytes) {
    long limit =
        switch (route.payload()) {
          case NONE -> MAX_IGNORED_BYTES;
          case SQL -> SqlBody.MAX_BYTES;
          case READINGS -> limits.bodyBytes();
        };
    Body.requireAtMost(limit, bodyBytes);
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
          CompletableFuture.runAsync(() -> SqlBody.addTo(route, exchange, body), spool.thread())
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
}

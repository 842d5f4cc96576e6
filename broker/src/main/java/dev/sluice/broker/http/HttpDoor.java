package dev.sluice.broker.http;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.http.publish.Publishing;
import dev.sluice.broker.http.query.Queries;
import dev.sluice.broker.http.query.Readers;
import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Logins;
import dev.sluice.broker.http.server.Origins;
import dev.sluice.broker.http.server.Route;
import dev.sluice.broker.http.server.Server;
import dev.sluice.broker.http.server.Spool;
import dev.sluice.broker.net.Network;
import dev.sluice.predicate.query.Definition;
import dev.sluice.proto.wire.Status;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's HTTP door, open until it is closed. Its connections close with the network. */
public final class HttpDoor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpDoor.class);

  private final Spool spool;
  private final Publishing publishing;
  private final List<Route> routes = new ArrayList<>();
  private final Server server;
  private final InetSocketAddress address;

  private HttpDoor(
      HttpOptions options,
      HttpLimits limits,
      Network network,
      Front front,
      Path data,
      Function<String, Optional<Definition>> definitions)
      throws IOException {
    Context context = front.context();
    Origins origins =
        new Origins(
            options.origins(), options.listen().getHostString(), context.gate().isGuarded());
    Logins logins = new Logins(front, origins);
    Readers readers = new Readers(context, limits);
    spool = new Spool(data.resolve("uploads"), limits);
    publishing = new Publishing(context, limits, definitions);
    routes.add(publishing.route());
    routes.addAll(new Queries(readers, context.loop()).routes());
    routes.add(WebSocket.route(new WebSocket.Services(limits, spool, publishing, readers)));
    routes.addAll(Requests.routes());
    routes.add(Scrapes.route(context, data));
    routes.addAll(logins.routes());
    routes.addAll(ConsoleFiles.routes(context));
    server = new Server(context, limits, spool, origins, logins, routes);
    address = network.serve(options.listen(), server::accept);
    String scheme = context.gate().isGuarded() ? "https" : "http";
    LOG.info("HTTP is on {}://{}", scheme, NetUtil.toSocketAddressString(address));
  }

  /**
   * Opens a door, unless its port is taken and it is not required. It waits, so it must not be
   * called on the loop.
   *
   * @param data the broker's data folder, where large bodies wait
   * @param definitions gives a stream's definition, on the loop
   * @throws IOException naming the cause, if its address cannot be had
   */
  public static Optional<HttpDoor> open(
      HttpOptions options,
      Network network,
      Front front,
      Path data,
      Function<String, Optional<Definition>> definitions)
      throws IOException {
    HttpLimits limits =
        options.limits() != null
            ? options.limits()
            : HttpLimits.of(
                Runtime.getRuntime().maxMemory(), front.context().limits().connections());
    try {
      return Optional.of(new HttpDoor(options, limits, network, front, data, definitions));
    } catch (IOException e) {
      if (options.isRequired()) {
        throw e;
      }
      LOG.warn("No HTTP door: {}. Give --http another address, or off", e.getMessage());
      return Optional.empty();
    }
  }

  /** Returns the address that it listens on. */
  public InetSocketAddress address() {
    return address;
  }

  /** Adds to a status. */
  public void report(Status.Builder status) {
    status.putCounters("http_connections", server.connections());
  }

  List<Route> routes() {
    return routes;
  }

  /** Stops parsing bodies. Those that were begun are answered with what was stored. */
  @Override
  public void close() {
    publishing.close();
    spool.close();
  }
}

package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.http.server.Route;
import dev.sluice.broker.metrics.Metrics;
import dev.sluice.proto.wire.Request;
import java.nio.file.Path;

/** The route that Prometheus scrapes. It asks for the status as its caller, so grants hold. */
final class Scrapes {
  private Scrapes() {}

  static Route route(Context context, Path data) {
    return Route.get(
        "/metrics",
        exchange ->
            exchange.failIfFails(
                exchange
                    .caller()
                    .ask(Request.newBuilder().setStatus(true))
                    .thenApplyAsync(
                        reply -> Metrics.scrape(reply.getStatus(), data), context::offload)
                    .thenAccept(
                        text -> exchange.respond(Metrics.CONTENT_TYPE, text.getBytes(UTF_8)))));
  }
}

package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Finds a request's route. Where the paths of several fit, the longest wins. */
final class Routes {
  private final List<Route> routes;
  private final Origins origins;

  Routes(List<Route> routes, Origins origins) {
    this.routes =
        routes.stream()
            .sorted(
                Comparator.<Route>comparingInt(route -> -route.prefix().length())
                    .thenComparing(Route::path))
            .toList();
    this.origins = origins;
  }

  /** Returns the route, which for OPTIONS is one that answers it, or throws a {@link Problem}. */
  Route find(Exchange exchange) {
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
}

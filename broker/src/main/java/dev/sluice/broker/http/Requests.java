package dev.sluice.broker.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.Route;
import dev.sluice.proto.Replies;
import dev.sluice.proto.wire.Executed;
import dev.sluice.proto.wire.Request;
import dev.sluice.readings.Reading;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The routes that ask one thing and get one answer. */
final class Requests {
  private static final String SQL = "sql";

  private Requests() {}

  static List<Route> routes() {
    List<String> sql = List.of(SQL);
    return List.of(
        Route.get("/health", exchange -> exchange.respond(Map.of("status", "ok"))).open(),
        Route.get("/openapi.json", Requests::describe).open(),
        Route.get("/status", Requests::status),
        Route.get("/explain", Requests::explain).taking(sql),
        Route.of(HttpMethod.POST, "/explain", Route.Payload.SQL, Requests::explain).taking(sql),
        Route.of(HttpMethod.POST, "/sql", Route.Payload.SQL, Requests::execute).taking(sql));
  }

  private static void describe(Exchange exchange) {
    try (InputStream file = requireNonNull(Requests.class.getResourceAsStream("openapi.json"))) {
      exchange.respond("application/json", file.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void status(Exchange exchange) {
    exchange.respondLater(
        exchange
            .caller()
            .ask(Request.newBuilder().setStatus(true))
            .thenApply(reply -> Replies.fields(reply.getStatus()).asMap()));
  }

  private static void explain(Exchange exchange) {
    exchange.respondLater(
        exchange
            .caller()
            .ask(Request.newBuilder().setExplain(exchange.parameters().require(SQL)))
            .thenApply(reply -> Replies.fields(reply.getPlan()).asMap()));
  }

  private static void execute(Exchange exchange) {
    exchange.respondLater(
        exchange.caller().execute(exchange.parameters().require(SQL)).thenApply(Requests::result));
  }

  private static Map<String, Object> result(Executed executed) {
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("summary", executed.getSummary());
    result.put("columns", executed.getColumnsList());
    result.put("rows", Replies.rows(executed).stream().map(Reading::asMap).toList());
    result.put("notices", executed.getNoticesList());
    result.put("incomplete", executed.getIncomplete());
    return result;
  }
}

package dev.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.http.server.Route;
import io.netty.handler.codec.http.HttpMethod;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@link Contract} holds answers against the file. This holds the routes against it. */
class OpenApiTest extends OneSite {
  @Test
  void theFileHasEveryRouteWithItsParametersAndNoOther() {
    List<String> described = new ArrayList<>();
    Contract.FILE
        .get("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry(
                    (method, operation) ->
                        described.add(
                            summary(
                                method, path, parameters(operation), operation.has("security")))));

    assertThat(
            site.broker.http().orElseThrow().routes().stream()
                .filter(route -> !isPage(route))
                .map(
                    route ->
                        summary(
                            route.method().name(),
                            route.path(),
                            route.parameters(),
                            route.isOpen())))
        .containsExactlyInAnyOrderElementsOf(described);
  }

  @Test
  void everyOperationAnswersAsTheFileSaysAndEveryReferenceLeadsSomewhere() {
    Contract.FILE
        .get("paths")
        .forEachEntry(
            (path, methods) -> {
              for (String method : methods.propertyNames()) {
                String url = path.replace("{name}", stream);
                assertThat(site.send(method.toUpperCase(Locale.ROOT), url, new byte[0]).status())
                    .isNotIn(404, 405);
              }
            });

    assertThat(Contract.FILE.findParents("$ref"))
        .noneMatch(node -> Contract.resolve(node).isMissingNode());
    assertThat(site.get("/openapi.json").json()).isEqualTo(Contract.FILE);
  }

  @Test
  void headAnswersAsGetDoesWithoutABodyUnlessTheAnswerIsAStream() throws Exception {
    for (String path :
        List.of("/status", "/metrics", "/health", "/", "/explain?sql=SELECT+*+FROM+s")) {
      HttpResponse<String> head = site.head(path);

      assertThat(head.statusCode()).as(path).isEqualTo(200);
      assertThat(head.headers().firstValueAsLong("content-length").orElseThrow()).isPositive();
      assertThat(head.body()).isEmpty();
    }
    assertThat(site.head("/query?sql=SELECT+*+FROM+s").statusCode()).isEqualTo(405);
    assertThat(site.head("/ws").statusCode()).isEqualTo(405);
    assertThat(site.post("/status", "").is(405).headers().firstValue("allow"))
        .hasValue("GET, HEAD");
  }

  /** The console's files are no part of the API. */
  private static boolean isPage(Route route) {
    return route.isOpen()
        && route.method().equals(HttpMethod.GET)
        && !Set.of("/health", "/openapi.json").contains(route.path());
  }

  private static List<String> parameters(JsonNode operation) {
    return operation
        .path("parameters")
        .valueStream()
        .map(Contract::resolve)
        .filter(parameter -> parameter.get("in").stringValue().equals("query"))
        .map(parameter -> parameter.get("name").stringValue())
        .toList();
  }

  private static String summary(String method, String path, List<String> names, boolean isOpen) {
    return List.of(method.toLowerCase(Locale.ROOT), path, new TreeSet<>(names), isOpen).toString();
  }
}

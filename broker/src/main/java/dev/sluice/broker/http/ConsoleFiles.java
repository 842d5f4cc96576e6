package dev.sluice.broker.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CACHE_CONTROL;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_SECURITY_POLICY;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.broker.http.server.Route;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the console from the class path. Its files hold nothing of a broker's, so anyone may. */
final class ConsoleFiles {
  private static final String OWN = "/dev/sluice/console/";
  private static final String LIBRARIES = "/META-INF/resources/webjars/";

  /** No part of such a name starts with a dot, so it stays inside its folder. */
  private static final Pattern NAME =
      Pattern.compile("(?:\\w[\\w.]*/){0,3}\\w[\\w.]*\\.(html|js|css|svg)");

  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  /** Should text ever reach the page as markup, it still could run nothing and send nothing out. */
  private static final String POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private ConsoleFiles() {}

  static List<Route> routes(Context context) {
    return List.of(
        Route.get("/", exchange -> serve(context, exchange, OWN, "index.html")).open(),
        Route.get(
                "/console/{name}", exchange -> serve(context, exchange, OWN, exchange.pathValue()))
            .open(),
        Route.get(
                "/webjars/{name}",
                exchange -> serve(context, exchange, LIBRARIES, exchange.pathValue()))
            .open());
  }

  private static void serve(Context context, Exchange exchange, String folder, String name) {
    Matcher parts = NAME.matcher(name);
    context.offload(
        () -> parts.matches() ? read(folder + name) : null,
        (content, failure) -> {
          if (content == null) {
            exchange.fail(
                failure != null
                    ? Problem.of(failure)
                    : new Problem(NOT_FOUND, "the console has no such file"));
            return;
          }
          if (folder.equals(LIBRARIES)) {
            // The path names the version, so a slow link carries a library once.
            exchange.header(CACHE_CONTROL, "max-age=31536000, immutable");
          }
          exchange
              .header(CONTENT_SECURITY_POLICY, POLICY)
              .respond(MEDIA_TYPES.get(parts.group(1)) + "; charset=utf-8", content);
        });
  }

  private static byte @Nullable [] read(String resource) {
    try (InputStream file = ConsoleFiles.class.getResourceAsStream(resource)) {
      return file == null ? null : file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

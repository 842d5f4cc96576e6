package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.NetUtil;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps pages of other origins from using a visitor's browser against the broker.
 *
 * <p>CORS alone hides answers but lets a form post, and says nothing of WebSocket. So a request
 * from another origin is refused outright, unless the operator has listed that origin. A page can
 * also pass for the broker's own origin, by pointing its own name at the broker's address; so
 * without TLS, whose certificate would give that away, only names that no stranger owns are served.
 */
public final class Origins {
  private static final Pattern HOST = Pattern.compile("(\\[[^\\]]+]|[^:\\[\\]]+)(:\\d*)?");
  private static final String ALLOWED_HEADERS =
      "Authorization, Cache-Control, Content-Encoding, Content-Type, Idempotency-Key, Last-Event-ID";
  private static final int PREFLIGHT_SECONDS = 600;

  private final Set<String> allowed;
  private final Set<String> hosts = new HashSet<>();
  private final boolean secure;

  /**
   * Makes the guard of a door.
   *
   * @param allowed as {@link #parse} gives them
   * @param ownHost the name that the door was told to listen on
   */
  public Origins(List<String> allowed, String ownHost, boolean secure) {
    this.allowed = Set.copyOf(allowed);
    this.secure = secure;
    hosts.add("localhost");
    hosts.add(ownHost.toLowerCase(Locale.ROOT));
    allowed.forEach(origin -> hosts.add(URI.create(origin).getHost()));
  }

  /**
   * Returns an origin as a browser would spell it.
   *
   * @throws IllegalArgumentException if the text is none
   */
  public static String parse(String text) {
    String fault =
        "'%s' is not an origin, such as https://example.org or http://localhost:3000"
            .formatted(text);
    URI uri;
    try {
      uri = new URI(text.strip().toLowerCase(Locale.ROOT));
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(fault, e);
    }
    String origin = uri.getScheme() + "://" + uri.getHost();
    String whole = origin + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
    if (uri.getHost() == null || !Set.of(whole, whole + "/").contains(uri.toString())) {
      throw new IllegalArgumentException(fault);
    }
    return whole.matches("http://.*:80|https://.*:443") ? origin : whole;
  }

  /**
   * Returns whether a WebSocket with no other checks may be opened. Many clients that are no
   * browser give the address that they dial as their origin, under any scheme.
   */
  public boolean admitsSocket(String host, String origin) {
    boolean isSame = origin.replaceFirst("^\\w+://", "").equalsIgnoreCase(host);
    return allowed.contains(origin) || (isSame && (secure || isOwn(host)));
  }

  /** Throws a {@link Problem} for a name that is not the broker's, or an origin not allowed. */
  void admit(Exchange exchange) {
    String host = exchange.header(HttpHeaderNames.HOST);
    if (host != null && !secure && !isOwn(host)) {
      throw new Problem(
          FORBIDDEN,
          ("this broker does not answer to the name '%s'; use its address, or give it that origin"
                  + " with --http-origin")
              .formatted(host));
    }
    String origin = foreignOrigin(exchange);
    if (origin != null && !allowed.contains(origin)) {
      throw new Problem(
          FORBIDDEN,
          "pages from %s may not use this broker; --http-origin allows an origin"
              .formatted(origin));
    } else if (origin != null) {
      exchange
          .header(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, origin)
          .header(HttpHeaderNames.ACCESS_CONTROL_ALLOW_CREDENTIALS, "true");
    }
  }

  /** Refuses what another site's image, script, frame or link asks for: those name no origin. */
  void requireKnownPage(Exchange exchange) {
    String site = requireNonNullElse(exchange.header("sec-fetch-site"), "none");
    if (exchange.header(HttpHeaderNames.ORIGIN) == null
        && !site.equals("none")
        && !site.equals("same-origin")) {
      throw new Problem(FORBIDDEN, "another site's page may not link to this, nor embed it");
    }
  }

  /** Answers an OPTIONS request that has been admitted. */
  void preflight(Exchange exchange, String methods) {
    exchange
        .header(HttpHeaderNames.ACCESS_CONTROL_ALLOW_METHODS, methods)
        .header(HttpHeaderNames.ACCESS_CONTROL_ALLOW_HEADERS, ALLOWED_HEADERS)
        .header(HttpHeaderNames.ACCESS_CONTROL_MAX_AGE, String.valueOf(PREFLIGHT_SECONDS))
        .respondWithNothing();
  }

  /** Returns the origin of the page that asks, unless there is none or it is the broker's own. */
  @Nullable String foreignOrigin(Exchange exchange) {
    String origin = exchange.header(HttpHeaderNames.ORIGIN);
    String own = (secure ? "https://" : "http://") + exchange.header(HttpHeaderNames.HOST);
    return own.equalsIgnoreCase(origin) ? null : origin;
  }

  private boolean isOwn(String header) {
    Matcher parts = HOST.matcher(header.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return false;
    }
    String name = parts.group(1);
    return hosts.contains(name)
        || NetUtil.isValidIpV4Address(name)
        || NetUtil.isValidIpV6Address(name);
  }
}

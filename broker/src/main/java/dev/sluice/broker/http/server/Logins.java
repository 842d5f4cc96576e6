package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.broker.access.Denied;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.access.Proof;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.net.Tls;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.CookieHeaderNames;
import io.netty.handler.codec.http.cookie.DefaultCookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieEncoder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who asks: by certificate, by bearer token, or by cookie.
 *
 * <p>A browser sets no header on a WebSocket or an EventSource, and a token in a URL ends up in
 * logs. So a page trades its token for a cookie. The cookie is a random name, since a browser shows
 * cookies to every port of a host, and it holds only for the origin that asked for it.
 */
public final class Logins {
  private static final Logger LOGGER = LoggerFactory.getLogger(Logins.class);
  private static final String PATH = "/session";
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");
  private static final Duration LIFETIME = Duration.ofHours(12);
  private static final int MAX_SESSIONS = 10_000;
  private static final int NAME_BYTES = 32;
  private static final String SIGNED_OUT = "this browser has signed out";

  /**
   * A browser's login.
   *
   * @param origin null for the broker's own
   * @param signedOut shared with the logins whose cookie this one replaced, so that they end
   *     together
   */
  private record Session(Principal principal, @Nullable String origin, AtomicBoolean signedOut) {}

  private final Front front;
  private final Origins origins;
  private final SecureRandom random = new SecureRandom();
  private final Map<String, Session> sessions;

  /** Makes the logins of a door. */
  public Logins(Front front, Origins origins) {
    this.front = front;
    this.origins = origins;
    sessions =
        isGuarded()
            ? Caffeine.newBuilder()
                .maximumSize(MAX_SESSIONS)
                .expireAfterWrite(LIFETIME)
                .<String, Session>build()
                .asMap()
            : new HashMap<>();
  }

  /** Returns the routes that give a cookie and take it back. */
  public List<Route> routes() {
    return List.of(
        Route.of(HttpMethod.POST, PATH, Route.Payload.NONE, this::begin),
        Route.of(HttpMethod.DELETE, PATH, Route.Payload.NONE, this::end).open());
  }

  /** Returns who asks, or throws a {@link Problem}. */
  Caller admit(Exchange exchange) {
    String token = token(exchange);
    Session session = token == null ? sessionOf(exchange) : null;
    if (session != null) {
      front.context().gate().refresh();
      Optional<String> revocation = session.principal().fault();
      if (revocation.isPresent()) {
        throw new Problem(UNAUTHORIZED, revocation.get());
      }
      return new Caller(front, session.principal(), exchange.address());
    }
    try {
      Proof proof = Proof.token(Tls.identity(exchange.channel()), token);
      return new Caller(front, front.context().gate().admit(proof), exchange.address());
    } catch (Denied denied) {
      // A browser has to ask without a token, to learn that it needs one.
      if (token != null || Tls.identity(exchange.channel()) != null) {
        LOGGER.warn("Refused the HTTP client at {}: {}", exchange.address(), denied.getMessage());
      }
      throw new Problem(UNAUTHORIZED, denied.getMessage());
    }
  }

  private void begin(Exchange exchange) {
    // A cookie does not buy another, or it would never end.
    if (isGuarded() && token(exchange) != null) {
      byte[] bytes = new byte[NAME_BYTES];
      random.nextBytes(bytes);
      String name = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
      Session replaced = sessionOf(exchange);
      AtomicBoolean signedOut = replaced == null ? new AtomicBoolean() : replaced.signedOut();
      Principal principal =
          exchange
              .principal()
              .until(() -> signedOut.get() ? Optional.of(SIGNED_OUT) : Optional.empty());
      sessions.put(name, new Session(principal, origins.foreignOrigin(exchange), signedOut));
      setCookie(exchange, name, LIFETIME);
    }
    exchange.respondWithNothing();
  }

  /** Ends the cookie, and with it the answers and the sockets that it has opened. */
  private void end(Exchange exchange) {
    String name = isGuarded() ? sessionName(exchange) : null;
    if (name != null) {
      Session ended = sessions.remove(name);
      if (ended != null) {
        ended.signedOut().set(true);
        front.context().gate().review();
      }
      setCookie(exchange, "", Duration.ZERO);
    }
    exchange.respondWithNothing();
  }

  private void setCookie(Exchange exchange, String value, Duration lifetime) {
    boolean foreign = origins.foreignOrigin(exchange) != null;
    DefaultCookie cookie = new DefaultCookie(cookieName(exchange), value);
    cookie.setPath("/");
    cookie.setSecure(true);
    cookie.setHttpOnly(true);
    cookie.setMaxAge(lifetime.toSeconds());
    cookie.setSameSite(
        foreign ? CookieHeaderNames.SameSite.None : CookieHeaderNames.SameSite.Strict);
    cookie.setPartitioned(foreign);
    exchange.header(HttpHeaderNames.SET_COOKIE, ServerCookieEncoder.STRICT.encode(cookie));
  }

  private @Nullable Session sessionOf(Exchange exchange) {
    String name = isGuarded() ? sessionName(exchange) : null;
    Session session = name == null ? null : sessions.get(name);
    return session != null
            && !session.signedOut().get()
            && Objects.equals(session.origin(), origins.foreignOrigin(exchange))
        ? session
        : null;
  }

  private @Nullable String sessionName(Exchange exchange) {
    String wanted = cookieName(exchange);
    String header = requireNonNullElse(exchange.header(HttpHeaderNames.COOKIE), "");
    return ServerCookieDecoder.LAX.decode(header).stream()
        .filter(cookie -> cookie.name().equals(wanted))
        .map(Cookie::value)
        .findAny()
        .orElse(null);
  }

  /** Brokers that share a host, and pages that share a broker, must not replace each other's. */
  private String cookieName(Exchange exchange) {
    int place =
        Objects.hash(exchange.header(HttpHeaderNames.HOST), origins.foreignOrigin(exchange));
    return "__Host-sluice-" + Integer.toHexString(place);
  }

  private static @Nullable String token(Exchange exchange) {
    String header = exchange.header(HttpHeaderNames.AUTHORIZATION);
    Matcher bearer = header == null ? null : BEARER.matcher(header);
    return bearer != null && bearer.matches() ? bearer.group(1) : null;
  }

  private boolean isGuarded() {
    return front.context().gate().isGuarded();
  }
}

package dev.sluice.broker.http.server;

import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.function.Consumer;

/**
 * What the door does for one method and path.
 *
 * @param path such as {@code /status}. One that ends in a name in braces takes the rest of a
 *     request's path as its {@link Exchange#pathValue}
 * @param parameters the names that its URL may give
 * @param isOpen whether it is served without credentials, and to a link on any page
 * @param isStream whether its answer may go on for ever, and so cannot be asked for with HEAD
 * @param payload what its body holds
 * @param check runs on the channel's thread before the body is read, and may throw a {@link
 *     Problem}
 * @param handler runs on the core's loop. It answers, now or later, or throws a {@link Problem}
 */
public record Route(
    HttpMethod method,
    String path,
    List<String> parameters,
    boolean isOpen,
    boolean isStream,
    Payload payload,
    Consumer<Exchange> check,
    Consumer<Exchange> handler) {

  /** What a request's body holds. */
  public enum Payload {
    /** Nothing of use. */
    NONE,
    /** SQL, or more parameters as a form or as JSON. They join those of the URL. */
    SQL,
    /** Readings, which the handler takes with {@link Exchange#takeBody}. */
    READINGS
  }

  /** Makes a route for GET that needs credentials, and takes no parameter. */
  public static Route get(String path, Consumer<Exchange> handler) {
    return of(HttpMethod.GET, path, Payload.NONE, handler);
  }

  /** Makes a route that needs credentials, and takes no parameter. */
  public static Route of(
      HttpMethod method, String path, Payload payload, Consumer<Exchange> handler) {
    return new Route(method, path, List.of(), false, false, payload, exchange -> {}, handler);
  }

  /** Returns the same route, served without credentials. */
  public Route open() {
    return new Route(method, path, parameters, true, isStream, payload, check, handler);
  }

  /** Returns the same route, as one whose answer may go on for ever. */
  public Route streaming() {
    return new Route(method, path, parameters, isOpen, true, payload, check, handler);
  }

  /** Returns the same route, with these parameters. */
  public Route taking(List<String> names) {
    return new Route(method, path, names, isOpen, isStream, payload, check, handler);
  }

  /** Returns the same route, with a check that spares a client from sending its body in vain. */
  public Route checking(Consumer<Exchange> early) {
    return new Route(method, path, parameters, isOpen, isStream, payload, early, handler);
  }

  /** Returns the methods that it serves. */
  List<HttpMethod> methods() {
    return method.equals(HttpMethod.GET) && !isStream
        ? List.of(method, HttpMethod.HEAD)
        : List.of(method);
  }

  /** Returns the part of the path that is fixed. */
  String prefix() {
    int brace = path.indexOf('{');
    return brace < 0 ? path : path.substring(0, brace);
  }

  boolean matches(String requested) {
    return path.endsWith("}") ? requested.startsWith(prefix()) : requested.equals(path);
  }
}

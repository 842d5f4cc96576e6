package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.INTERNAL_SERVER_ERROR;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_URI_TOO_LONG;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import dev.sluice.proto.wire.Failure;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why a request is not served, as RFC 9457 tells it. It is expected, so it has no stack trace. */
public final class Problem extends RuntimeException {
  /** The media type of {@link #fields} as JSON. */
  public static final String MEDIA_TYPE = "application/problem+json";

  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  private final transient HttpResponseStatus status;
  private final transient Map<String, Object> fields = new LinkedHashMap<>();

  /** Makes a problem whose detail names the cause and, if known, the cure. */
  public Problem(HttpResponseStatus status, String detail) {
    super(detail, null, false, false);
    this.status = status;
    with("type", "about:blank");
    with("title", status.reasonPhrase());
    with("status", status.code());
    fields.put("detail", detail);
  }

  /** Makes a problem whose fault lies in what was sent. */
  public static Problem badRequest(String detail) {
    return new Problem(BAD_REQUEST, detail);
  }

  /** Makes the problem of a query or statement that the core has refused. */
  public static Problem of(Failure failure) {
    HttpResponseStatus status =
        failure.getDenied()
            ? FORBIDDEN
            : failure.getBadRequest() ? BAD_REQUEST : SERVICE_UNAVAILABLE;
    Problem problem = new Problem(status, failure.getReason());
    return failure.getLine() == 0
        ? problem
        : problem.with("line", failure.getLine()).with("column", failure.getColumn());
  }

  /**
   * Returns the problem that was thrown. Anything else is the broker's own fault, and is logged.
   */
  public static Problem of(Throwable thrown) {
    if (thrown instanceof Problem problem) {
      return problem;
    } else if (thrown instanceof CompletionException && thrown.getCause() != null) {
      return of(thrown.getCause());
    }
    LOG.error("An HTTP request failed, through a fault in Sluice. Please report it", thrown);
    return new Problem(INTERNAL_SERVER_ERROR, "the broker failed; its log has the cause");
  }

  /** Makes the problem of bytes that Netty's decoder has refused. */
  static Problem ofUndecoded(Throwable cause) {
    String limit = " over the limit of " + HttpLimits.HEAD_BYTES + " bytes; send a POST instead";
    if (cause instanceof TooLongHttpLineException) {
      return new Problem(REQUEST_URI_TOO_LONG, "the URL is" + limit);
    } else if (cause instanceof TooLongHttpHeaderException) {
      return new Problem(REQUEST_HEADER_FIELDS_TOO_LARGE, "the headers are" + limit);
    }
    // The decoder's own words could quote a token.
    return badRequest(
        "this is not well-formed HTTP/1.1; end its lines with CR LF, check its lengths,"
            + " and escape any space in its URL");
  }

  /** Adds a member, and returns this problem. */
  public Problem with(String name, String value) {
    fields.put(name, value);
    return this;
  }

  /** Adds a member, and returns this problem. */
  public Problem with(String name, long value) {
    fields.put(name, value);
    return this;
  }

  public HttpResponseStatus status() {
    return status;
  }

  /** Returns its members, in order. */
  public Map<String, Object> fields() {
    return Collections.unmodifiableMap(fields);
  }
}

package dev.sluice.broker.http.publish;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Exchange;
import dev.sluice.broker.http.server.Parameters;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.formats.input.DecimalMark;
import dev.sluice.formats.input.InputFormat;
import dev.sluice.formats.input.InputOptions;
import dev.sluice.formats.input.OptionText;
import dev.sluice.proto.Protocol;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a publisher asks to be done with a body.
 *
 * @param key what makes a retry safe, if the publisher gave it
 * @param given the options as they were given, which a retry must repeat
 */
public record Order(String stream, InputOptions options, @Nullable String key, String given) {
  /** The options, which have the names and meanings of {@code sluice pub}'s. */
  public static final List<String> OPTIONS =
      List.of(
          "time",
          "time-format",
          "zone",
          "text",
          "number",
          "absent",
          "format",
          "encoding",
          "delimiter",
          "decimal",
          "header",
          "body",
          "columns",
          "short-rows",
          "skip-bad-lines");

  private static final int MAX_KEY_CHARS = 255;
  private static final Pattern JSON_TYPE = Pattern.compile("[^/]+/.*json(l|lines|-lines|-seq)?");
  private static final Pattern CSV_TYPE = Pattern.compile("[^/]+/(.*csv|tab-separated-values)");
  private static final Pattern FOREIGN_TYPE = Pattern.compile("(multipart|image)/.*|.*(xml|html)");

  /** Reads a POST's head, or throws a {@link Problem}. */
  static Order of(Exchange post) {
    String type =
        String.valueOf(requireNonNullElse(HttpUtil.getMimeType(post.request()), ""))
            .strip()
            .toLowerCase(Locale.ROOT);
    String coding = requireNonNullElse(post.header(HttpHeaderNames.CONTENT_ENCODING), "identity");
    if (!HttpUtil.isContentLengthSet(post.request())
        && !HttpUtil.isTransferEncodingChunked(post.request())) {
      // HTTP takes such a body to be empty, and 200 would tell its sender that it was stored.
      throw new Problem(
          HttpResponseStatus.LENGTH_REQUIRED,
          "give the body a Content-Length, or send it in chunks");
    } else if (FOREIGN_TYPE.matcher(type).matches()) {
      throw new Problem(
          UNSUPPORTED_MEDIA_TYPE,
          "readings are JSON, JSON Lines or CSV, not %s; with curl, use --data-binary @FILE"
              .formatted(type));
    } else if (!Set.of("identity", "gzip", "x-gzip").contains(coding.toLowerCase(Locale.ROOT))) {
      throw new Problem(UNSUPPORTED_MEDIA_TYPE, "a body is plain or gzipped, not " + coding);
    }
    InputFormat format =
        JSON_TYPE.matcher(type).matches()
            ? InputFormat.JSON
            : CSV_TYPE.matcher(type).matches() ? InputFormat.CSV : null;
    CharSequence charset = HttpUtil.getCharsetAsSequence(post.request());
    String key = post.header("idempotency-key");
    return of(
        post.caller(),
        post.pathValue(),
        post.parameters(),
        key == null ? null : unquoted(key),
        new Labels(format, charset == null ? null : unquoted(charset.toString().strip())));
  }

  /** Reads a WebSocket's message, or throws a {@link Problem}. */
  public static Order of(Caller caller, Parameters message) {
    return of(
        caller,
        message.require("stream"),
        message,
        message.get("key"),
        new Labels(null, UTF_8.name()));
  }

  /** What a body's wrapping says of it. The options overrule that. */
  private record Labels(@Nullable InputFormat format, @Nullable String charset) {}

  private static Order of(
      Caller caller, String stream, Parameters given, @Nullable String key, Labels labels) {
    Optional<String> fault = Protocol.streamNameFault(stream);
    if (fault.isPresent()) {
      throw Problem.badRequest(fault.get());
    } else if (!caller.principal().mayPublish(stream)) {
      // The core would say so too, but only once the whole body had been taken and parsed.
      throw new Problem(
          FORBIDDEN, "'%s' may not publish to '%s'".formatted(caller.principal().name(), stream));
    } else if (key != null && (key.isBlank() || key.length() > MAX_KEY_CHARS)) {
      throw Problem.badRequest("an idempotency key has 1 to " + MAX_KEY_CHARS + " characters");
    }
    String text = key == null ? "" : OPTIONS.stream().map(given::all).toList().toString();
    try {
      return new Order(stream, options(given, labels), key, text);
    } catch (IllegalArgumentException e) {
      throw Problem.badRequest(String.valueOf(e.getMessage()));
    }
  }

  private static InputOptions options(Parameters given, Labels labels) {
    InputFormat format = given.choice("format", InputFormat.values());
    String encoding = given.get("encoding");
    return new InputOptions(
        format != null ? format : labels.format(),
        OptionText.charset(encoding != null ? encoding : labels.charset()),
        OptionText.time(given.all("time"), given.get("time-format"), given.get("zone")),
        OptionText.table(
            given.get("delimiter"),
            given.choice("decimal", DecimalMark.values()),
            given.number("header"),
            given.number("body"),
            given.all("columns").stream().flatMap(names -> Stream.of(names.split(","))).toList(),
            given.isSet("short-rows")),
        new InputOptions.Types(given.all("text"), given.all("number"), given.all("absent")),
        given.isSet("skip-bad-lines"),
        Protocol.MAX_READING_BYTES);
  }

  private static String unquoted(String text) {
    boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
    return quoted ? text.substring(1, text.length() - 1) : text;
  }
}

package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.NO_CONTENT;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.net.Network;
import dev.sluice.formats.output.JsonValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.NetUtil;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One request and its answer. The answer is whole, or a stream, or an upgrade. One thread uses it
 * at a time, which need not be its channel's.
 */
public final class Exchange {
  private static final String JSON = "application/json";
  private static final Pattern ABSOLUTE_FORM = Pattern.compile("^https?://[^/?]*");

  private final Conversation conversation;
  private final SocketChannel channel;
  private final HttpRequest request;
  private final HttpHeaders answerHeaders = new DefaultHttpHeaders();
  private final CompletableFuture<Void> hungUp = new CompletableFuture<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private boolean keepsAlive;
  private boolean answered;
  private String path = "";
  private @Nullable Parameters parameters;
  private @Nullable Route route;
  private @Nullable Caller caller;
  private @Nullable Body body;

  Exchange(Conversation conversation, SocketChannel channel, HttpRequest request) {
    this.conversation = conversation;
    this.channel = channel;
    this.request = request;
    keepsAlive = HttpUtil.isKeepAlive(request);
    header(HttpHeaderNames.CACHE_CONTROL, "no-store");
    header("x-content-type-options", "nosniff");
    header(HttpHeaderNames.X_FRAME_OPTIONS, "DENY");
  }

  /** Reads the request's URL, or throws a {@link Problem}. */
  void readTarget() {
    // Netty takes each byte for a character, and some clients leave UTF-8 unescaped.
    String target = new String(request.uri().getBytes(ISO_8859_1), UTF_8);
    QueryStringDecoder url = new QueryStringDecoder(ABSOLUTE_FORM.matcher(target).replaceFirst(""));
    try {
      path = url.path();
    } catch (IllegalArgumentException e) {
      throw Problem.badRequest("the path has a broken escape; write a percent sign as %25");
    }
    parameters = Parameters.ofForm(url.rawQuery());
  }

  void setRoute(Route route) {
    this.route = route;
  }

  void setCaller(Caller caller) {
    this.caller = caller;
  }

  void setBody(Body body) {
    this.body = body;
  }

  void closeAfterwards() {
    keepsAlive = false;
  }

  HttpMethod method() {
    return request.method();
  }

  String path() {
    return path;
  }

  String address() {
    return NetUtil.toSocketAddressString(channel.remoteAddress());
  }

  /** Returns the request's line and headers. */
  public HttpRequest request() {
    return request;
  }

  /** Returns its connection. */
  public SocketChannel channel() {
    return channel;
  }

  /** Returns what stands in the path for the name in the route's braces. */
  public String pathValue() {
    return path.substring(requireNonNull(route).prefix().length());
  }

  /** Returns its parameters. */
  public Parameters parameters() {
    return requireNonNull(parameters);
  }

  /** Returns who asks, unless the route is open. */
  public Caller caller() {
    return requireNonNull(caller, "an open route has no caller");
  }

  /** Returns the caller's grants. */
  public Principal principal() {
    return caller().principal();
  }

  /** Returns the readings, which the handler must close. */
  public Body takeBody() {
    return requireNonNull(body);
  }

  /** Returns a header of the request, or null. */
  public @Nullable String header(CharSequence name) {
    return request.headers().get(name);
  }

  /** Sets a header of the answer, and returns this exchange. */
  public Exchange header(CharSequence name, String value) {
    answerHeaders.set(name, value);
    return this;
  }

  /** Answers 200. */
  public void respond(String mediaType, byte[] content) {
    respond(OK, mediaType, content);
  }

  /** Answers 200 with a value in the standard form of {@link Values}, as JSON. */
  public void respond(Object value) {
    respond(OK, JSON, line(value));
  }

  /** Answers with the future's value as JSON, or with its {@link Problem}. */
  public void respondLater(CompletableFuture<?> value) {
    failIfFails(value.thenAccept(this::respond));
  }

  /** Answers 204. */
  public void respondWithNothing() {
    send(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, NO_CONTENT));
  }

  /** Answers with a problem, unless an answer has begun. */
  public void fail(Problem problem) {
    if (problem.status().equals(UNAUTHORIZED)) {
      header(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
    }
    conversation.count(Counter.HTTP_PROBLEMS);
    respond(problem.status(), Problem.MEDIA_TYPE, line(problem.fields()));
  }

  /** Answers with a problem if some work toward the answer fails. */
  public void failIfFails(CompletableFuture<?> work) {
    var unused =
        work.whenComplete(
            (result, thrown) -> {
              if (thrown != null) {
                fail(Problem.of(thrown));
              }
            });
  }

  /** Answers 200 with a body that is yet to be {@linkplain #write written}. */
  public void beginStream(String mediaType) {
    HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, OK);
    boolean chunked = request.protocolVersion().equals(HttpVersion.HTTP_1_1);
    keepsAlive &= chunked;
    HttpUtil.setTransferEncodingChunked(head, chunked);
    // Asks a proxy to pass each row on as it comes.
    header(HttpHeaderNames.CONTENT_TYPE, mediaType).header("x-accel-buffering", "no");
    answered = true;
    Network.keepBacklogShort(channel);
    var unused = channel.writeAndFlush(withHeaders(head));
  }

  /** Adds to a stream. The future completes once the system has taken the bytes. */
  public ChannelFuture write(ByteBuf bytes) {
    return channel.writeAndFlush(new DefaultHttpContent(bytes));
  }

  /** Ends a stream: properly if it is whole, else so that the client's HTTP sees it break off. */
  public void endStream(boolean whole) {
    Object last = whole ? LastHttpContent.EMPTY_LAST_CONTENT : Unpooled.EMPTY_BUFFER;
    conversation.finish(last, whole && keepsAlive);
  }

  /** Gives the channel to another protocol. The taker runs on the channel's thread. */
  public void upgrade(Consumer<Unfinished> taker) {
    answered = true;
    conversation.upgrade(taker);
  }

  /** Completes, on the channel's thread, when the client has said that it will send no more. */
  public CompletableFuture<Void> hungUp() {
    return hungUp;
  }

  /** Completes, on the channel's thread, if the connection closes before the answer's end. */
  public CompletableFuture<Void> closed() {
    return closed;
  }

  private void respond(HttpResponseStatus status, String mediaType, byte[] content) {
    header(HttpHeaderNames.CONTENT_TYPE, mediaType);
    answerHeaders.setInt(HttpHeaderNames.CONTENT_LENGTH, content.length);
    send(
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(content)));
  }

  private void send(FullHttpResponse response) {
    if (!answered) {
      answered = true;
      conversation.finish(withHeaders(response), keepsAlive);
    }
  }

  private HttpResponse withHeaders(HttpResponse response) {
    response.headers().add(answerHeaders);
    HttpUtil.setKeepAlive(response.headers(), request.protocolVersion(), keepsAlive);
    return response;
  }

  private static byte[] line(Object value) {
    byte[] json = JsonValues.bytes(value);
    byte[] line = Arrays.copyOf(json, json.length + 1);
    line[json.length] = '\n';
    return line;
  }
}

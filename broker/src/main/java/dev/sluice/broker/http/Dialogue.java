package dev.sluice.broker.http;

import static io.netty.handler.codec.http.HttpResponseStatus.TOO_MANY_REQUESTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.http.publish.Order;
import dev.sluice.broker.http.publish.Publishing;
import dev.sluice.broker.http.query.Answer;
import dev.sluice.broker.http.query.Messages;
import dev.sluice.broker.http.query.Outlet;
import dev.sluice.broker.http.query.Queries;
import dev.sluice.broker.http.server.Body;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Parameters;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.proto.wire.Subscribe;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one WebSocket's messages ask for. Each takes effect after the one before it, so readings
 * keep their order, though many may wait for the disk at once. Its state is the loop's.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel.
final class Dialogue {
  private static final int MAX_SUBSCRIPTIONS = 256;
  private static final int MAX_ID_CHARS = 255;
  private static final String READINGS = "readings";
  private static final List<String> UNSUBSCRIBE = List.of("type", "id");
  private static final List<String> SUBSCRIBE = join(UNSUBSCRIBE, Queries.PARAMETERS);
  private static final List<String> PUBLISH =
      join(join(UNSUBSCRIBE, List.of("stream", READINGS, "key")), Order.OPTIONS);
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  private enum Type {
    PUBLISH,
    SUBSCRIBE,
    UNSUBSCRIBE
  }

  private final WebSocket.Services services;
  private final Caller caller;
  private final Channel channel;
  private final Loop loop;
  private final Map<Object, Answer> answers = new HashMap<>();
  private boolean closed;

  /** Completes when the latest message has had its turn. The channel's thread's own. */
  private CompletableFuture<Void> turn = DONE;

  Dialogue(WebSocket.Services services, Caller caller, Channel channel) {
    this.services = services;
    this.caller = caller;
    this.channel = channel;
    this.loop = caller.front().context().loop();
  }

  private static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** Takes a message, on the channel's thread. The future completes when it is dealt with. */
  CompletableFuture<?> take(byte[] text) {
    CompletableFuture<Void> dealtWith = new CompletableFuture<>();
    turn = turn.thenComposeAsync(before -> handle(text, dealtWith), loop);
    return dealtWith;
  }

  /** Returns a future that completes when the next message may have its turn. */
  private CompletableFuture<Void> handle(byte[] text, CompletableFuture<Void> dealtWith) {
    Object id = null;
    try {
      Parameters message = Parameters.ofJson(text, READINGS);
      id = idOf(message);
      message.require("type");
      switch (requireNonNull(message.choice("type", Type.values()))) {
        case PUBLISH -> {
          return publish(id, message.allow(PUBLISH), dealtWith);
        }
        case SUBSCRIBE -> subscribe(required(id), message.allow(SUBSCRIBE));
        case UNSUBSCRIBE -> unsubscribe(required(id), message);
      }
    } catch (RuntimeException e) {
      tell(id, Problem.of(e));
    }
    dealtWith.complete(null);
    return DONE;
  }

  private static @Nullable Object idOf(Parameters message) {
    String id = message.get("id");
    if (id != null && message.isNumber("id") && id.matches("-?\\d{1,18}")) {
      return Long.valueOf(id);
    } else if (id != null && id.length() > MAX_ID_CHARS) {
      throw Problem.badRequest("an id has at most " + MAX_ID_CHARS + " characters");
    }
    return id;
  }

  private static Object required(@Nullable Object id) {
    if (id == null) {
      throw Problem.badRequest("'id' is missing");
    }
    return id;
  }

  private CompletableFuture<Void> publish(
      @Nullable Object id, Parameters message, CompletableFuture<Void> dealtWith) {
    Order order = Order.of(caller, message);
    Body body = Body.of(services.spool(), message.require(READINGS).getBytes(UTF_8));
    Publishing.Outcome outcome = services.publishing().publish(caller, order, body);
    outcome
        .receipt()
        .whenComplete(
            (receipt, thrown) -> {
              if (thrown == null) {
                send(Messages.reply("stored", id, receipt));
              } else {
                tell(id, Problem.of(thrown));
              }
              dealtWith.complete(null);
            });
    return outcome.sent();
  }

  private void subscribe(Object id, Parameters message) {
    if (answers.containsKey(id)) {
      throw Problem.badRequest("this socket already has a subscription with that id");
    } else if (answers.size() >= MAX_SUBSCRIPTIONS) {
      throw new Problem(
          TOO_MANY_REQUESTS, "a socket may have " + MAX_SUBSCRIPTIONS + " subscriptions");
    } else if (!closed) {
      Subscribe.Builder query = Queries.read(message);
      answers.put(id, services.readers().open(caller, query, new Messages(id), new Share(id)));
    }
  }

  private void unsubscribe(Object id, Parameters message) {
    message.allow(UNSUBSCRIBE);
    Answer answer = answers.remove(id);
    if (answer != null) {
      answer.close();
    }
    send(Messages.reply("unsubscribed", id, Map.of()));
  }

  /** Sends a problem. Any thread may. */
  void tell(@Nullable Object id, Problem problem) {
    send(Messages.reply("problem", id, problem.fields()));
  }

  /** Ends the subscriptions. Readings that have come are still stored. */
  void close() {
    closed = true;
    answers.values().forEach(Answer::close);
    answers.clear();
  }

  private ChannelFuture send(ByteBuf message) {
    return channel.writeAndFlush(new TextWebSocketFrame(message));
  }

  /** One subscription's share of the socket. */
  private final class Share implements Outlet {
    private final Object id;

    Share(Object id) {
      this.id = id;
    }

    @Override
    public Channel channel() {
      return channel;
    }

    @Override
    public void begin() {}

    @Override
    public void refuse(Problem problem) {
      answers.remove(id);
      tell(id, problem);
    }

    @Override
    public ChannelFuture write(ByteBuf bytes) {
      return send(bytes);
    }

    @Override
    public void end(boolean whole) {
      answers.remove(id);
    }
  }
}

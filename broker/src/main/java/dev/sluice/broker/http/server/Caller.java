package dev.sluice.broker.http.server;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;

import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.front.LocalClient;
import dev.sluice.proto.wire.Execute;
import dev.sluice.proto.wire.Executed;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A client that has been let in, and its way to the core. */
public record Caller(Front front, Principal principal, String address) {
  /** Opens a client of the core that has this caller's grants. Called on the loop. */
  public LocalClient connect(Consumer<Problem> onClosed) {
    return front.connect(principal, address, reason -> onClosed.accept(cutOff(reason)));
  }

  /** Asks the core one thing. A refusal fails the future with a {@link Problem}. On the loop. */
  public CompletableFuture<Reply> ask(Request.Builder request) {
    LocalClient client = connect(problem -> {});
    CompletableFuture<Reply> asked;
    try {
      asked = client.ask(request);
    } catch (IllegalArgumentException tooLong) {
      client.close();
      throw Problem.badRequest(String.valueOf(tooLong.getMessage()));
    }
    return asked.thenApply(
        reply -> {
          if (!client.isOpen()) {
            throw cutOff(reply.getFailure().getReason());
          }
          client.close();
          if (reply.hasFailure()) {
            throw Problem.of(reply.getFailure());
          }
          return reply;
        });
  }

  /** Runs a statement, as {@link #ask} does. */
  public CompletableFuture<Executed> execute(String statement) {
    Execute.Builder execute =
        Execute.newBuilder().setSql(statement).setId(front.context().random().nextLong());
    return ask(Request.newBuilder().setExecute(execute)).thenApply(Reply::getExecuted);
  }

  /** Returns the problem of a client of the core that has been closed for this reason. */
  public Problem cutOff(String reason) {
    return new Problem(principal.fault().isPresent() ? UNAUTHORIZED : SERVICE_UNAVAILABLE, reason);
  }

  /** Tells once, on any thread, that its credential no longer holds. */
  public Gate.Watch watch(Consumer<String> onRevoked) {
    return front.context().gate().watch(principal, onRevoked);
  }
}

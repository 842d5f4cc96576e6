package dev.sluice.broker.http.publish;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNPROCESSABLE_ENTITY;

import dev.sluice.broker.front.LocalClient;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Publish;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One body's batches, on their way to the log, in order. Used on the loop.
 *
 * <p>The first batches are tried before any is stored, unless there is only one and no key. So a
 * body that is all among them is stored whole or not at all, even if it breaks its stream's
 * definition. The same trial shows whether a {@link Key} has been used.
 */
final class Deposit {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  private final Caller caller;
  private final String stream;
  private final Publishers publishers;
  private final LocalClient client;
  private CompletableFuture<Void> sent = DONE;
  private CompletableFuture<Void> answered = DONE;
  private Publishers.@Nullable Publisher borrowed;
  private @Nullable Key unclaimed;
  private boolean begun;
  private boolean isRetry;
  private boolean logFailed;
  private long publisher;
  private long lastSequence;
  private long lastStoredSequence;
  private long readingsSent;
  private long readingsStored;
  private long readingsInDoubt;
  private volatile @Nullable Problem problem;

  Deposit(Caller caller, String stream, Publishers publishers) {
    this.caller = caller;
    this.stream = stream;
    this.publishers = publishers;
    this.client = caller.connect(this::fail);
  }

  /** Returns whether it would store no more. Any thread may ask. */
  boolean hasFailed() {
    return problem != null;
  }

  /** Returns whether an earlier request had the same key and body. */
  boolean isRetry() {
    return isRetry;
  }

  /** Takes the next batches. The future completes when they are no longer needed. */
  CompletableFuture<Void> add(List<Batch> batches, @Nullable Key key) {
    if (!begun) {
      begun = true;
      sent = key != null ? begin(batches, key) : begin(batches);
    }
    CompletableFuture<Void> onItsWay = new CompletableFuture<>();
    CompletableFuture<Void> settled =
        sent.thenCompose(
            before -> {
              CompletableFuture<Void> stored = store(batches);
              onItsWay.complete(null);
              return stored;
            });
    sent = onItsWay;
    answered = CompletableFuture.allOf(answered, settled);
    return settled;
  }

  /** Completes once all that has been added is ahead of any later batch, or never will be sent. */
  CompletableFuture<Void> sent() {
    return sent;
  }

  /**
   * Takes no more, and gives the number of readings once they are all on the disk. Else it fails
   * with a {@link Problem} that says how many are.
   *
   * @param fault what kept the rest of the body from being added, if anything did
   */
  CompletableFuture<Long> finish(@Nullable Problem fault) {
    return answered.thenApply(
        done -> {
          client.close();
          if (borrowed != null && !logFailed && readingsInDoubt == 0) {
            publishers.giveBack(
                caller.principal(), new Publishers.Publisher(publisher, lastStoredSequence));
          }
          Problem failure = problem != null ? problem : fault;
          if (failure == null) {
            return readingsStored;
          }
          failure.with("stored", readingsStored);
          throw readingsInDoubt == 0 ? failure : failure.with("in_doubt", readingsInDoubt);
        });
  }

  private CompletableFuture<Void> begin(List<Batch> batches) {
    borrowed = publishers.borrow(caller.principal());
    publisher = borrowed.id();
    lastSequence = borrowed.lastSequence();
    lastStoredSequence = lastSequence;
    return batches.size() == 1 ? DONE : CompletableFuture.allOf(tryOut(publisher, batches));
  }

  private CompletableFuture<Void> begin(List<Batch> batches, Key key) {
    publisher = key.content();
    return tryOut(key.claim(), List.of(Batch.EMPTY))
        .thenAcceptBoth(
            tryOut(key.content(), batches),
            (used, same) -> {
              isRetry = same;
              if (used && !same) {
                problem =
                    new Problem(
                        UNPROCESSABLE_ENTITY,
                        "this idempotency key was used with another body or other options;"
                            + " give each body a key of its own");
              } else if (!used) {
                unclaimed = key;
              }
            });
  }

  /** Notes why the batches would be refused, and tells whether the first is stored already. */
  private CompletableFuture<Boolean> tryOut(long id, List<Batch> batches) {
    CompletableFuture<Boolean> known = CompletableFuture.completedFuture(false);
    long before = 0;
    for (Batch batch : batches) {
      Publish.Builder trial = numbered(id, lastSequence + 1).setTrial(true);
      known = known.thenCombine(ask(trial, batch, before), Boolean::logicalOr);
      before += batch.size();
    }
    return known;
  }

  private CompletableFuture<Void> store(List<Batch> batches) {
    CompletableFuture<Void> all = DONE;
    for (int i = 0; i < batches.size() && problem == null; i++) {
      int size = batches.get(i).size();
      long sequence = ++lastSequence;
      boolean startsKey = borrowed == null && sequence == 1 && !isRetry;
      Publish.Builder publish = startsKey ? first(publisher) : numbered(publisher, sequence);
      CompletableFuture<Void> counted =
          ask(publish, batches.get(i), readingsSent)
              .thenCompose(stored -> stored ? onStored(sequence, size) : DONE);
      readingsSent += size;
      all = CompletableFuture.allOf(all, counted);
    }
    return all;
  }

  /**
   * A key is claimed only once some of its body is stored. Else a crash or a failed write between
   * the two would make an honest retry look like another body.
   */
  private CompletableFuture<Void> onStored(long sequence, int readings) {
    readingsStored += readings;
    lastStoredSequence = sequence;
    Key key = unclaimed;
    unclaimed = null;
    return key == null ? DONE : CompletableFuture.allOf(ask(first(key.claim()), Batch.EMPTY, 0));
  }

  /** Sends a batch that follows so many readings, and tells whether its number is stored. */
  private CompletableFuture<Boolean> ask(Publish.Builder publish, Batch batch, long before) {
    if (!client.isOpen()) {
      fail(caller.cutOff("the broker has closed the connection"));
      return CompletableFuture.completedFuture(false);
    }
    int atStake = publish.getTrial() ? 0 : batch.size();
    return client
        .publish(publish, batch)
        .handle(
            (refusal, cutOff) -> {
              if (cutOff != null) {
                readingsInDoubt += atStake;
                fail(caller.cutOff(String.valueOf(cutOff.getMessage())));
                return false;
              }
              refusal.ifPresent(notStored -> onNotStored(notStored, before));
              return refusal.isEmpty();
            });
  }

  private void onNotStored(NotStored refusal, long before) {
    if (refusal.hasBadRow()) {
      long reading = before + refusal.getBadRow() + 1;
      fail(
          Problem.badRequest("reading " + reading + ": " + refusal.getReason())
              .with("reading", reading));
    } else if (!refusal.getPassedTrial() && problem == null) {
      logFailed = true;
      fail(new Problem(refusal.getDenied() ? FORBIDDEN : SERVICE_UNAVAILABLE, refusal.getReason()));
    }
  }

  /** Keeps the first problem: those of the batches behind it say less. */
  private void fail(Problem next) {
    if (problem == null) {
      problem = next;
    }
  }

  private Publish.Builder first(long keyedPublisher) {
    return numbered(keyedPublisher, 1).setForgetAfterSeconds((int) Key.LIFETIME.toSeconds());
  }

  private Publish.Builder numbered(long id, long sequence) {
    return Publish.newBuilder()
        .setStream(stream)
        .setPublisher(id)
        .setSequence(sequence)
        .setFollowsStored(borrowed != null && sequence == lastStoredSequence + 1);
  }
}

package dev.sluice.cli.pub;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.StopSignals;
import dev.sluice.cli.shell.Text;
import dev.sluice.client.Publisher;
import dev.sluice.client.SluiceException;
import dev.sluice.client.ThinPeer;
import dev.sluice.formats.input.BadInputException;
import dev.sluice.formats.input.Dialect;
import dev.sluice.formats.input.InputListener;
import dev.sluice.proto.Replies;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One run of {@code pub}: sends what the input yields, and accounts for it however the run ends.
 */
final class Publishing implements InputListener {
  private final Source source;
  private final Rejects rejects;
  private final ThinPeer peer;
  private final String stream;
  private final Publisher publisher;
  private final Progress progress;
  private final AtomicLong published = new AtomicLong();
  private CompletableFuture<Void> flushed = CompletableFuture.completedFuture(null);
  private volatile boolean stopped;

  /** Takes over the peer, and closes it at the end of {@link #run}. */
  Publishing(Console console, Source source, Rejects rejects, ThinPeer peer, String stream) {
    this.source = source;
    this.rejects = rejects;
    this.peer = peer;
    this.stream = stream;
    publisher = peer.publisher(stream);
    progress = new Progress(console, published::get, publisher::acknowledged);
  }

  /** Returns a failure that also says how many readings were stored. */
  static CommandFailure withCount(CommandFailure failure, long stored, long unacknowledged) {
    String doubt =
        unacknowledged == 0
            ? ""
            : "; the next " + Text.count(unacknowledged) + " were not acknowledged";
    return new CommandFailure(
        failure.exitCode(),
        "%s\n%s %s stored%s"
            .formatted(
                failure.getMessage(),
                Text.count(stored, "reading"),
                stored == 1 ? "was" : "were",
                doubt));
  }

  void run() {
    Thread reader = Thread.currentThread();
    StopSignals signals =
        StopSignals.onStop(
            () -> {
              stopped = true;
              reader.interrupt();
            });
    try (signals;
        progress) {
      sendAll();
      peer.close();
    } catch (IOException | RuntimeException e) {
      CommandFailure cause = stopped ? CommandFailure.failed("stopped") : CommandFailure.of(e);
      closeAfterFailure();
      long stored = publisher.acknowledged();
      throw withCount(cause, stored, published.get() - stored);
    }
    progress.tell(
        "stored %s in '%s'%s"
            .formatted(Text.count(published.get(), "reading"), stream, rejects.summary()));
  }

  private void sendAll() throws IOException {
    try {
      source.read(this);
    } catch (CommandFailure badInput) {
      // The readings before a pipe's bad line cannot be read again, so they are waited for.
      publisher.flush();
      throw badInput;
    }
    publisher.flush();
  }

  /** Gives the readings in flight a last chance. */
  private void closeAfterFailure() {
    Thread.interrupted();
    try {
      peer.close();
    } catch (SluiceException unacknowledged) {
      // The count that follows tells of them.
    }
  }

  @Override
  public void readings(Batch batch) {
    publisher.publish(batch);
    published.addAndGet(batch.size());
  }

  @Override
  public void notice(String message) {
    progress.tell(source.name() + ": " + message);
  }

  @Override
  public List<String> numberFields() {
    try {
      return Replies.numberFields(peer.execute(Replies.describe(stream)).rows());
    } catch (SluiceException unanswered) {
      // The stream is new, or not this user's to read. The broker still checks each reading.
      return List.of();
    }
  }

  @Override
  public void dialect(Dialect dialect) {
    rejects.startWith(dialect.header());
  }

  @Override
  public void rejected(BadInputException fault, String text) {
    rejects.add(fault, text, this::notice);
  }

  @Override
  public void progress(double done) {
    progress.set(done);
  }

  /** A refusal by the broker must end the run even though the pipe is silent. */
  @Override
  public void waiting() {
    if (flushed.isCompletedExceptionally()) {
      publisher.flush();
    } else if (flushed.isDone() && publisher.acknowledged() < published.get()) {
      flushed = publisher.flushAsync();
    }
  }
}

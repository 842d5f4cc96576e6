package dev.sluice.broker.log;

import dev.sluice.proto.wire.Membership;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A log that passes every call on to another, for one that differs in a few to extend. */
public abstract class WrappedLog implements Log {
  private final Log inner;

  protected WrappedLog(Log inner) {
    this.inner = inner;
  }

  @Override
  public long brokerId() {
    return inner.brokerId();
  }

  @Override
  public Membership membership() {
    return inner.membership();
  }

  @Override
  public List<OriginState> origins() {
    return inner.origins();
  }

  @Override
  public ArrivalClock clock() {
    return inner.clock();
  }

  @Override
  public Map<String, byte[]> remembered() {
    return inner.remembered();
  }

  @Override
  public void remember(String key, byte @Nullable [] value) {
    inner.remember(key, value);
  }

  @Override
  public void rememberAll(Map<String, byte @Nullable []> values) {
    inner.rememberAll(values);
  }

  @Override
  public void whenRemembered(Consumer<Boolean> done) {
    inner.whenRemembered(done);
  }

  @Override
  public void drain(Runnable done) {
    inner.drain(done);
  }

  @Override
  public void onLoss(Consumer<Loss> listener) {
    inner.onLoss(listener);
  }

  @Override
  public void onFailure(Consumer<Optional<String>> listener) {
    inner.onFailure(listener);
  }

  @Override
  public void onTrim(LongConsumer listener) {
    inner.onTrim(listener);
  }

  @Override
  public void trim(long origin, long before, Cause cause) {
    inner.trim(origin, before, cause);
  }

  @Override
  public long floor(long origin) {
    return inner.floor(origin);
  }

  @Override
  public long budgetBytes() {
    return inner.budgetBytes();
  }

  @Override
  public long keptBytes() {
    return inner.keptBytes();
  }

  @Override
  public long keptBytes(long origin) {
    return inner.keptBytes(origin);
  }

  @Override
  public void onCommit(Consumer<Commit> listener) {
    inner.onCommit(listener);
  }

  @Override
  public void onWithdrawal(Consumer<OriginState> listener) {
    inner.onWithdrawal(listener);
  }

  @Override
  public void whenCurrent(String stream, Runnable task) {
    inner.whenCurrent(stream, task);
  }

  @Override
  public Optional<String> denial(String stream) {
    return inner.denial(stream);
  }

  @Override
  public Duration delay() {
    return inner.delay();
  }

  @Override
  public void append(
      String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done) {
    inner.append(stream, publisher, sequence, batch, done);
  }

  @Override
  public void refuse(
      String stream, long publisher, long sequence, String reason, Consumer<Outcome> done) {
    inner.refuse(stream, publisher, sequence, reason, done);
  }

  @Override
  public void forgetPublisher(long publisher, Duration after) {
    inner.forgetPublisher(publisher, after);
  }

  @Override
  public void noteFollowsStored(long publisher) {
    inner.noteFollowsStored(publisher);
  }

  @Override
  public void resumePublisher(long publisher, long sequence) {
    inner.resumePublisher(publisher, sequence);
  }

  @Override
  public void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done) {
    inner.read(origin, from, to, wanted, done);
  }

  @Override
  public void seekAge(long origin, long ageNanos, LongConsumer done) {
    inner.seekAge(origin, ageNanos, done);
  }

  @Override
  public void seekTime(long origin, long timeNanos, LongConsumer done) {
    inner.seekTime(origin, timeNanos, done);
  }

  @Override
  public void seekNewest(long origin, long bytes, LongConsumer done) {
    inner.seekNewest(origin, bytes, done);
  }
}

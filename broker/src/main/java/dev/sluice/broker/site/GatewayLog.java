package dev.sluice.broker.site;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.WrappedLog;
import dev.sluice.broker.topic.Messages;
import dev.sluice.proto.wire.Forward;
import dev.sluice.proto.wire.Membership;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A process's own log, which sends what is published on to the site's partitions. Outcomes keep
 * their order for each publisher alone. MQTT messages belong to one broker, and so stay.
 */
final class GatewayLog extends WrappedLog {
  /** Takes a batch to its partition. */
  interface Outlet {
    void forward(Forward request, Batch batch, Consumer<Outcome> done);
  }

  private final long brokerId;
  private final Membership membership;
  private final Outlet outlet;
  private final Map<Long, Duration> toForget = new HashMap<>();
  private final Set<Long> toResume = new HashSet<>();

  GatewayLog(Log local, long brokerId, Membership membership, Outlet outlet) {
    super(local);
    this.brokerId = brokerId;
    this.membership = membership;
    this.outlet = outlet;
  }

  @Override
  public long brokerId() {
    return brokerId;
  }

  @Override
  public Membership membership() {
    return membership;
  }

  @Override
  public void append(
      String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done) {
    if (stream.equals(Messages.STREAM)) {
      super.append(stream, publisher, sequence, batch, done);
    } else {
      outlet.forward(request(stream, publisher, sequence).build(), batch, done);
    }
  }

  @Override
  public void refuse(
      String stream, long publisher, long sequence, String reason, Consumer<Outcome> done) {
    if (stream.equals(Messages.STREAM)) {
      super.refuse(stream, publisher, sequence, reason, done);
    } else {
      Forward request = request(stream, publisher, sequence).setRefusal(reason).build();
      outlet.forward(request, Batch.EMPTY, done);
    }
  }

  /** It travels with the publisher's next batch. */
  @Override
  public void forgetPublisher(long publisher, Duration after) {
    toForget.put(publisher, after);
  }

  /** So does this. */
  @Override
  public void noteFollowsStored(long publisher) {
    toResume.add(publisher);
  }

  private Forward.Builder request(String stream, long publisher, long sequence) {
    Duration after = toForget.remove(publisher);
    return Forward.newBuilder()
        .setStream(stream)
        .setPublisher(publisher)
        .setSequence(sequence)
        .setFollowsStored(toResume.remove(publisher))
        .setForgetAfterSeconds(after == null ? 0 : after.toSeconds());
  }
}

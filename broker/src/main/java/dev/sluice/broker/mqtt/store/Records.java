package dev.sluice.broker.mqtt.store;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Memos;
import dev.sluice.proto.wire.MqttState;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The names of the server's records among the log's remembered values, and what a start finds
 * there.
 *
 * <pre>
 * mqtt/checkpoint                 Checkpoint, with the version of them all
 * mqtt/retained/TOPIC             Retained
 * mqtt/deleted/TOPIC              Retained, with no payload
 * mqtt/session/KEY                Session
 * mqtt/subscription/KEY/FILTER    Subscription
 * mqtt/progress/KEY               Progress
 * mqtt/group/$share/NAME/FILTER   Progress
 * </pre>
 *
 * <p>A log may have lost its end to damage, or have been given a new identity. Positions that it no
 * longer bears out are moved to its head, and saved so, before it grows past them.
 */
public final class Records {
  /** The version of what this build saves, and the newest that it reads. */
  static final int FORMAT_VERSION = 1;

  private static final String ALL = "mqtt/";
  static final String CHECKPOINT = ALL + "checkpoint";
  static final String RETAINED = ALL + "retained/";
  static final String DELETED = ALL + "deleted/";
  public static final String SESSION = ALL + "session/";
  public static final String SUBSCRIPTION = ALL + "subscription/";
  public static final String PROGRESS = ALL + "progress/";
  public static final String GROUP = ALL + "group/";

  private final Log log;
  private final long head;
  private final long checkpoint;
  private final boolean exist;
  private final boolean sameLog;

  /** Reads the checkpoint of a log that has passed {@link #checkFormat}. */
  public Records(Log log, Journal journal) {
    MqttState.Checkpoint found = checkpointOf(log);
    this.log = log;
    this.head = journal.head();
    this.exist = log.remembered().keySet().stream().anyMatch(key -> key.startsWith(ALL));
    this.sameLog = found == null || found.getOrigin() == 0 || found.getOrigin() == journal.origin();
    this.checkpoint = borneOut(found == null ? 0 : found.getPosition());
  }

  /** Throws if a newer build has saved the records. */
  public static void checkFormat(Log log) throws IOException {
    MqttState.Checkpoint found = checkpointOf(log);
    if (found != null && found.getFormat() > FORMAT_VERSION) {
      throw new IOException(
          "the data folder's MQTT sessions are in format %d, and this build reads up to %d; use a newer one"
              .formatted(found.getFormat(), FORMAT_VERSION));
    }
  }

  private static MqttState.@Nullable Checkpoint checkpointOf(Log log) {
    return log.remembered().containsKey(CHECKPOINT)
        ? new Memos<>(log, CHECKPOINT, MqttState.Checkpoint.parser()).recall().get("")
        : null;
  }

  /** Returns whether anything has been saved. */
  public boolean exist() {
    return exist;
  }

  /** Returns the position from which to go over the log. */
  public long checkpoint() {
    return checkpoint;
  }

  /** Returns the sessions by key. */
  public Map<String, MqttState.Session> sessions() {
    return new Memos<>(log, SESSION, MqttState.Session.parser()).recall();
  }

  /** Returns the subscriptions by their session's key, a slash and their filter. */
  public Map<String, MqttState.Subscription> subscriptions(Saver saver) {
    return recall(
        SUBSCRIPTION,
        MqttState.Subscription.parser(),
        each -> each.toBuilder().setSince(borneOut(each.getSince())).build(),
        saver);
  }

  /** Returns the records of {@link #PROGRESS} or of {@link #GROUP}. */
  public Map<String, MqttState.Progress> progress(String prefix, Saver saver) {
    return recall(prefix, MqttState.Progress.parser(), this::borneOut, saver);
  }

  /** Returns the records of {@link #RETAINED} or of {@link #DELETED}. */
  Collection<MqttState.Retained> retained(String prefix) {
    return new Memos<>(log, prefix, MqttState.Retained.parser()).recall().values();
  }

  private <M extends MessageLite> Map<String, M> recall(
      String prefix, Parser<M> parser, UnaryOperator<M> mend, Saver saver) {
    Map<String, M> found = new Memos<>(log, prefix, parser).recall();
    found.replaceAll(
        (key, saved) -> {
          M mended = mend.apply(saved);
          if (!mended.equals(saved)) {
            saver.soon(prefix + key, () -> mended);
          }
          return mended;
        });
    return found;
  }

  private MqttState.Progress borneOut(MqttState.Progress saved) {
    MqttState.Progress.Builder mended =
        saved.toBuilder()
            .setAsOf(borneOut(saved.getAsOf()))
            .clearLacking()
            .clearReturned()
            .clearInFlight();
    saved.getLackingList().forEach(position -> mended.addLacking(borneOut(position)));
    saved.getReturnedList().stream().filter(this::isStored).forEach(mended::addReturned);
    for (MqttState.Progress.InFlight each : saved.getInFlightList()) {
      if (!each.hasPosition() || isStored(each.getPosition())) {
        mended.addInFlight(each);
      } else if (each.getQos() == 2) {
        // The client may hold its identifier, until it is released.
        mended.addInFlight(each.toBuilder().clearMessage());
      }
    }
    return mended.build();
  }

  private boolean isStored(long position) {
    return borneOut(position) < head;
  }

  private long borneOut(long position) {
    return sameLog ? Math.min(position, head) : head;
  }
}

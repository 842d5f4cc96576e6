package dev.sluice.broker.mqtt.socket;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import it.unimi.dsi.fastutil.objects.ObjectLinkedOpenHashSet;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The large payloads that a broker's wires are sending. A payload stays in memory until its last
 * byte has left, so clients that stall on different ones would fill any heap. Each counts once,
 * however many wires have it. Used on the loop.
 *
 * <p>Past the ceiling no further one starts. While a wire waits for that, those whose clients have
 * stopped reading in the middle of one are closed.
 */
public final class Freight {
  private static final Duration STALL = Duration.ofSeconds(5);
  private static final Duration REVIEW_INTERVAL = Duration.ofMillis(250);

  /** A wire. */
  interface Carrier {
    /** Returns a number that changes whenever its socket takes some bytes. */
    int progress();

    /** It has waited, and may ask again. */
    void onWritable();

    /** Closes its socket at once, and so in time {@linkplain #release releases} its payloads. */
    void drop();
  }

  private static final class Load {
    int payloads;
    int progress;
    long movedNanos;
    boolean dropped;
  }

  private final Context context;
  private final Chore wake;
  private final Chore review;
  private final IdentityHashMap<byte[], Integer> copies = new IdentityHashMap<>();
  private final Map<Carrier, Load> loads = new LinkedHashMap<>();
  private final ObjectLinkedOpenHashSet<Carrier> waiting = new ObjectLinkedOpenHashSet<>();
  private long heldBytes;
  private boolean wakesNewest;

  /** Makes an empty one, for all of a broker's ports. */
  public Freight(Context context) {
    this.context = context;
    this.wake = new Chore(context.loop(), this::wakeOne);
    this.review = new Chore(context.loop(), this::review);
  }

  /** Returns whether a wire may take a payload, or any if that is null. If not, it is woken. */
  boolean admits(Carrier carrier, byte @Nullable [] payload) {
    if (hasRoom() || copies.containsKey(payload)) {
      return true;
    }
    waiting.add(carrier);
    review.after(REVIEW_INTERVAL);
    return false;
  }

  void hold(Carrier carrier, byte[] payload) {
    if (copies.merge(payload, 1, Integer::sum) == 1) {
      heldBytes += payload.length;
    }
    Load load = loads.computeIfAbsent(carrier, idle -> new Load());
    if (load.payloads++ == 0) {
      load.movedNanos = context.loop().nanos();
      load.progress = carrier.progress();
    }
    wakeIfAnyWaits();
  }

  void release(Carrier carrier, byte[] payload) {
    if (copies.computeIfPresent(payload, (same, count) -> count == 1 ? null : count - 1) == null) {
      heldBytes -= payload.length;
    }
    loads.computeIfPresent(carrier, (same, load) -> --load.payloads == 0 ? null : load);
    wakeIfAnyWaits();
  }

  /** A wire has closed, and waits no longer. */
  void leave(Carrier carrier) {
    waiting.remove(carrier);
  }

  private boolean hasRoom() {
    return heldBytes < context.limits().stateBytes();
  }

  private void wakeIfAnyWaits() {
    if (!waiting.isEmpty()) {
      wake.soon();
    }
  }

  /** From each end in turn: none waits for ever, and none behind all of a crowd that will stall. */
  private void wakeOne() {
    if (hasRoom() && !waiting.isEmpty()) {
      wakesNewest = !wakesNewest;
      (wakesNewest ? waiting.removeLast() : waiting.removeFirst()).onWritable();
    }
  }

  private void review() {
    if (!waiting.isEmpty()) {
      List.copyOf(loads.entrySet()).forEach(each -> review(each.getKey(), each.getValue()));
      wakeOne();
      review.after(REVIEW_INTERVAL);
    }
  }

  private void review(Carrier carrier, Load load) {
    if (carrier.progress() != load.progress) {
      load.progress = carrier.progress();
      load.movedNanos = context.loop().nanos();
    } else if (!hasRoom()
        && !load.dropped
        && context.since(load.movedNanos).compareTo(STALL) >= 0) {
      load.dropped = true;
      context.count(Counter.MQTT_STALLED_CLIENTS_CLOSED);
      carrier.drop();
    }
  }
}

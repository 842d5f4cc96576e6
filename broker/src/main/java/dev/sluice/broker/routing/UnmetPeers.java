package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.log.Log;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The addresses that this broker was told to dial, and at which it has never found anyone. Nothing
 * is known of what lies there, so a one-time answer may lack it.
 */
public final class UnmetPeers {
  private static final String KEY_PREFIX = "peer/";
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final Context context;
  private final Topology topology;
  private final Log log;
  private final Map<String, Long> brokerByAddress = new HashMap<>();
  private final Map<String, Long> greeted = new HashMap<>();
  private final Set<String> unmet = new LinkedHashSet<>();
  private final Set<String> inGrace = new LinkedHashSet<>();
  private final List<Runnable> listeners = new ArrayList<>();

  /** Starts from the addresses that the log remembers. */
  public UnmetPeers(Context context, Topology topology, Log log) {
    this.context = context;
    this.topology = topology;
    this.log = log;
    log.remembered(KEY_PREFIX)
        .forEach((address, id) -> brokerByAddress.put(address, ByteBuffer.wrap(id).getLong()));
    topology.onRoutesChanged(this::checkGreeted);
  }

  /** Adds a listener for when {@link #holdsUpAnswers} may have turned false. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Takes a peer that is about to be dialled. */
  public void expect(Peer peer) {
    String address = peer.toString();
    Long broker = brokerByAddress.get(address);
    if ((broker == null || topology.site(broker) == null) && unmet.add(address)) {
      inGrace.add(address);
      context.loop().schedule(GRACE, () -> endGrace(address));
    }
  }

  /** Learns who answers at an address. It counts as met once its origins are known. */
  public void onGreeted(Peer peer, long broker) {
    greeted.put(peer.toString(), broker);
    checkGreeted();
  }

  private void checkGreeted() {
    for (String address : List.copyOf(greeted.keySet())) {
      long broker = greeted.getOrDefault(address, 0L);
      if (topology.route(broker).isPresent()) {
        greeted.remove(address);
        settle(address, broker);
      }
    }
  }

  /** Stops expecting anyone at an address, and then tells whether that is on disk. */
  public void forget(String address, Consumer<Boolean> stored) {
    settle(address, topology.self().id());
    log.whenRemembered(stored);
  }

  private void settle(String address, long broker) {
    if (!Long.valueOf(broker).equals(brokerByAddress.put(address, broker))) {
      log.remember(KEY_PREFIX + address, ByteBuffer.allocate(Long.BYTES).putLong(broker).array());
    }
    unmet.remove(address);
    endGrace(address);
  }

  private void endGrace(String address) {
    if (inGrace.remove(address)) {
      listeners.forEach(Runnable::run);
    }
  }

  /**
   * Returns whether a one-time answer should wait, since a first dial began so lately that its link
   * may be about to come up. An edge answers for its own site alone, and so never does.
   */
  public boolean holdsUpAnswers() {
    return !inGrace.isEmpty() && !context.isEdge();
  }

  /** Gives a one-time answer's notice of each, with whether the answer is surely incomplete. */
  public void warn(BiConsumer<String, Boolean> notice) {
    for (String address : context.isEdge() ? List.<String>of() : addresses()) {
      notice.accept(
          "the peer at %s has never been reached, so the answer may lack its readings"
              .formatted(address),
          areStrangers());
    }
  }

  public List<String> addresses() {
    return List.copyOf(unmet);
  }

  /**
   * Returns whether they must be strangers. A broker known in some other way, as by its dialling
   * this one, might be the very one that does not answer at its address.
   */
  private boolean areStrangers() {
    return topology.sites().stream()
        .allMatch(site -> site == topology.self() || brokerByAddress.containsValue(site.id()));
  }
}

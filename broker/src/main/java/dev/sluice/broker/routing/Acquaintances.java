package dev.sluice.broker.routing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Memos;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Stamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the brokers that this one has met on disk, so that one that is down is still missed after a
 * restart.
 *
 * <p>Each is a whole advert, under {@code broker/ID}, and then sequels with what was new, under
 * {@code broker/ID/REVISION} for the revision that each follows. So a new stream costs a few bytes,
 * however many its broker has.
 */
final class Acquaintances {
  private static final Duration SAVE_DELAY = Duration.ofMillis(200);

  /** The whole is written again once it has a sequel for each so many origins. */
  private static final int ORIGINS_PER_SEQUEL = 16;

  /** What the disk has of one broker. */
  private static final class Saved {
    final List<String> sequelKeys = new ArrayList<>();

    /** How far that gets, unless it is in doubt. */
    @Nullable Stamp stamp;
  }

  private final Memos<Advert> memos;
  private final Map<Long, Saved> saved = new HashMap<>();
  private final Set<Site> unsaved = new LinkedHashSet<>();
  private final Chore save;

  Acquaintances(Loop loop, Log log) {
    this.memos = new Memos<>(log, "broker/", Advert.parser());
    this.save = new Chore(loop, this::save);
  }

  /** Adds those that the log remembers to a topology. */
  void recall(Topology topology) {
    memos.recall().forEach((key, advert) -> recall(key, advert, topology));
  }

  private void recall(String key, Advert advert, Topology topology) {
    long broker = advert.getStamp().getBroker();
    boolean isWhole = key.equals(keyOf(broker));
    if (!isWhole) {
      savedOf(broker).sequelKeys.add(key);
    }
    // After a hole, its stamp would keep the network from telling what is missing.
    Site site = topology.site(broker);
    if (isWhole
        || (site != null
            && site.stamp().getRun() == advert.getStamp().getRun()
            && key.equals(keyAfter(site.stamp())))) {
      topology.apply(advert, applied -> {});
    }
  }

  /** Saves a broker as it stands in a moment. */
  void onChanged(Site site) {
    unsaved.add(site);
    save.after(SAVE_DELAY);
  }

  private void save() {
    unsaved.forEach(this::save);
    unsaved.clear();
    memos
        .log()
        .whenRemembered(
            stored -> {
              if (!stored) {
                saved.values().forEach(each -> each.stamp = null);
              }
            });
  }

  private void save(Site site) {
    Saved before = savedOf(site.id());
    Stamp from = before.stamp;
    before.stamp = site.stamp();
    if (from != null
        && from.getRun() == site.stamp().getRun()
        && before.sequelKeys.size() < site.origins().size() / ORIGINS_PER_SEQUEL) {
      before.sequelKeys.add(keyAfter(from));
      memos.put(keyAfter(from), site.since(from));
      return;
    }
    memos.put(keyOf(site.id()), site.since(null));
    before.sequelKeys.forEach(memos::remove);
    before.sequelKeys.clear();
  }

  private Saved savedOf(long broker) {
    return saved.computeIfAbsent(broker, id -> new Saved());
  }

  private static String keyOf(long broker) {
    return Long.toHexString(broker);
  }

  private static String keyAfter(Stamp stamp) {
    return "%s/%016x".formatted(keyOf(stamp.getBroker()), stamp.getRevision());
  }
}

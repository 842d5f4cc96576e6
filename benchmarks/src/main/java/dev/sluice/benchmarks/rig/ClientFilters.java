package dev.sluice.benchmarks.rig;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Filters as a careful client would run them itself: compiled Java, behind a hash of the device.
 */
public final class ClientFilters {
  private final Map<String, Filter[]> byDevice = new HashMap<>();
  private final Filter[] anyDevice;

  /** Indexes the filters. */
  public ClientFilters(List<Filter> filters) {
    anyDevice = filters.stream().filter(f -> f.device() == null).toArray(Filter[]::new);
    filters.stream()
        .filter(f -> f.device() != null)
        .collect(Collectors.groupingBy(f -> Objects.requireNonNull(f.device())))
        .forEach((device, own) -> byDevice.put(device, own.toArray(Filter[]::new)));
  }

  /** Enters a reading in the ledger once for each filter that wants it. */
  public void deliver(Sample sample, Ledger ledger) {
    deliver(anyDevice, sample, ledger);
    Filter[] own = byDevice.get(sample.device());
    if (own != null) {
      deliver(own, sample, ledger);
    }
  }

  private static void deliver(Filter[] candidates, Sample sample, Ledger ledger) {
    for (Filter filter : candidates) {
      if (filter.test().test(sample)) {
        ledger.enter(filter.id(), sample);
      }
    }
  }
}

package dev.sluice.broker.metrics;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.sluice.broker.edge.Counter;
import dev.sluice.proto.wire.Status;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * One status, as meters. Their only labels are the names of brokers and streams: never a topic, a
 * client or a query, of which there is no end.
 */
final class StatusMeters implements MeterBinder {
  /** The most series of one name. Those past it are counted in {@code sluice_omitted_series}. */
  static final int MAX_SERIES = 500;

  /** The keys among a status's counters that only rise. The others are levels. */
  private static final Set<String> TOTALS =
      Stream.of(Counter.values()).map(Counter::label).collect(toUnmodifiableSet());

  private enum Type {
    COUNTER,
    GAUGE
  }

  private record Family(Type type, String name, String help) {}

  private final Map<Family, Map<Tags, Long>> families = new LinkedHashMap<>();
  private long omitted;

  StatusMeters(Status status) {
    addSites(status);
    addLinks(status.getLinksList());
    addEach(
        counter("stream.readings", "Readings ever published to the stream at this broker"),
        status.getOriginsList(),
        origin -> Tags.of("stream", origin.getStream()),
        Status.Origin::getReadings);
    status.getCountersMap().forEach(this::addCounter);
    add(gauge("omitted.series", "Series left out, since their names had too many"), omitted);
  }

  private void addSites(Status status) {
    add(gauge("sites.reachable", "Brokers in reach, this one included"), status.getBrokersCount());
    add(gauge("sites.missing", "Brokers and peers out of reach"), status.getMissingCount());
    Family missing = gauge("site.missing", "Above 0 while the broker or peer is out of reach");
    addEach(missing, status.getMissingList(), name -> Tags.of("site", name), name -> 1);
    addEach(missing, status.getBrokersList(), site -> Tags.of("site", site.getName()), site -> 0);
  }

  private void addLinks(List<Status.Link> links) {
    Map<Family, ToLongFunction<Status.Link>> values = new LinkedHashMap<>();
    values.put(counter("link.sent.bytes", "Bytes sent on the link"), Status.Link::getBytesSent);
    values.put(
        counter("link.received.bytes", "Bytes received on the link"),
        Status.Link::getBytesReceived);
    values.put(
        counter("link.sent.readings", "Readings sent in the link's flows"),
        Status.Link::getReadingsSent);
    values.put(
        counter("link.received.readings", "Readings received in the link's flows"),
        Status.Link::getReadingsReceived);
    // Not a counter: a flow that filters nothing out makes it fall a little.
    values.put(
        gauge("link.saved.bytes", "Bytes that filtering has kept off the link since it came up"),
        Status.Link::getBytesSaved);
    values.put(
        gauge("link.budget.bytes", "The link's budget for a period, or 0"),
        Status.Link::getBudgetBytes);
    values.put(
        gauge("link.spent.bytes", "What this period has taken of the link's budget"),
        Status.Link::getSpentBytes);
    values.forEach(
        (family, value) -> addEach(family, links, link -> Tags.of("peer", link.getPeer()), value));
  }

  private void addCounter(String key, long value) {
    Type type = TOTALS.contains(key) ? Type.COUNTER : Type.GAUGE;
    add(new Family(type, key, "What sluice status shows as " + key), value);
  }

  private void add(Family family, long value) {
    families.put(family, Map.of(Tags.empty(), value));
  }

  /** Items with the same labels, such as two links to one neighbour, are summed. */
  private <T> void addEach(
      Family family, List<T> items, Function<T, Tags> labels, ToLongFunction<T> value) {
    Map<Tags, Long> series = families.computeIfAbsent(family, unused -> new LinkedHashMap<>());
    for (T item : items) {
      Tags tags = labels.apply(item);
      if (series.size() < MAX_SERIES || series.containsKey(tags)) {
        series.merge(tags, value.applyAsLong(item), Long::sum);
      } else {
        omitted++;
      }
    }
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    families.forEach(
        (family, series) -> series.forEach((tags, value) -> bind(family, tags, value, registry)));
  }

  private static void bind(Family family, Tags tags, long value, MeterRegistry registry) {
    String name = "sluice." + family.name;
    switch (family.type) {
      case GAUGE ->
          Gauge.builder(name, () -> value).description(family.help).tags(tags).register(registry);
      case COUNTER ->
          io.micrometer.core.instrument.Counter.builder(name)
              .description(family.help)
              .tags(tags)
              .register(registry)
              .increment((double) value);
    }
  }

  private static Family counter(String name, String help) {
    return new Family(Type.COUNTER, name, help);
  }

  private static Family gauge(String name, String help) {
    return new Family(Type.GAUGE, name, help);
  }
}

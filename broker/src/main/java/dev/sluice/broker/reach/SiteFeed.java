package dev.sluice.broker.reach;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.topic.Messages;
import dev.sluice.proto.wire.MqttState;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.ReachCursor;
import dev.sluice.proto.wire.ReachCursor.Owed;
import dev.sluice.proto.wire.RetainedAsk;
import dev.sluice.proto.wire.RetainedPage;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code $site/} subscription: the sites' messages, and their retained values.
 *
 * <p>The query brings every change to a retained value from its start on, deletions too, whatever
 * the outages. So each site is asked just once, when it is first in reach, for the values from
 * before that start. Pages and rows travel apart, and a page may be overtaken. A value is therefore
 * dropped if the query has brought a newer one since its page was asked for.
 */
final class SiteFeed extends QueryFeed {
  /** Pages asked for or held at once. More than one, so that a slow site holds up no other. */
  private static final int MAX_FETCHES = 4;

  /** Topics remembered as newer than one page. At this many, rows wait for the page. */
  private static final int MAX_NEWER_TOPICS = 4096;

  private static final Duration RETRY_DELAY = Duration.ofMillis(100);
  private static final Duration REFUSED_DELAY = Duration.ofSeconds(5);

  /** One page, from the question until the sink has had it. */
  private static final class Fetch {
    final Site site;
    final Set<String> newerTopics = new HashSet<>();
    @Nullable RetainedPage page;

    Fetch(Site site) {
      this.site = site;
    }
  }

  private final SiteFilter filter;
  private final Topology topology;
  private final RetainedValues values;
  private final SiteClocks clocks;
  private final Chore goOn;
  private final Chore review;
  private final Chore retry;
  private final Map<Long, Fetch> fetches = new LinkedHashMap<>();
  private final Set<Long> done = new LinkedHashSet<>();
  private final Set<Long> owingDeletions = new LinkedHashSet<>();
  private final Map<Long, String> lastTopics = new LinkedHashMap<>();
  private Owed owed;

  SiteFeed(
      OpenFeeds all, Request request, Sink sink, SiteFilter filter, ReachCursor from, Sites sites) {
    super(all, request, sink);
    this.filter = filter;
    this.topology = sites.topology();
    this.values = sites.values();
    this.clocks = sites.clocks();
    this.goOn = new Chore(context.loop(), this::resume);
    this.review = new Chore(context.loop(), this::reviewNow);
    this.retry = new Chore(context.loop(), this::reviewNow);
    if (request.retained()) {
      owed = from.hasQuery() ? Owed.ALL : Owed.EARLIER;
    } else {
      owed = from.getOwed();
      done.addAll(from.getBrokersDoneList());
      lastTopics.putAll(from.getLastTopicsMap());
    }
    owingDeletions.addAll(from.getBrokersOwingDeletionsList());
    values.watch(review);
  }

  @Override
  Optional<Message> messageOf(Batch rows, int row) {
    String site = SiteFilter.siteOf(rows, row);
    Message message = SiteFilter.messageOf(rows, row);
    for (Fetch fetch : fetches.values()) {
      if (message.retain() && fetch.site.name().equals(site)) {
        fetch.newerTopics.add(message.topic());
      }
    }
    return shown(site, message);
  }

  @Override
  void save(ReachCursor.Builder cursor) {
    cursor
        .setOwed(owed)
        .addAllBrokersDone(done)
        .putAllLastTopics(lastTopics)
        .addAllBrokersOwingDeletions(owingDeletions);
  }

  @Override
  void onReady() {
    review.soon();
  }

  /**
   * What was lost may have changed or deleted any value, so they all come again, with the
   * deletions.
   */
  @Override
  void onLoss() {
    if (owed != Owed.NONE) {
      owed = Owed.ALL;
      done.clear();
      topology.origins(Messages.STREAM).forEach(origin -> owingDeletions.add(origin.site().id()));
      lastTopics.clear();
      fetches.clear();
      resume();
    }
  }

  @Override
  boolean holds(Batch rows, int row) {
    for (Fetch fetch : fetches.values()) {
      if (fetch.newerTopics.size() >= MAX_NEWER_TOPICS) {
        return true;
      }
    }
    return SiteFilter.expires(rows, row) && clocks.mustWait(SiteFilter.siteOf(rows, row), goOn);
  }

  @Override
  public void close() {
    super.close();
    values.unwatch(review);
    fetches.clear();
  }

  private void reviewNow() {
    for (Fetch fetch : List.copyOf(fetches.values())) {
      if (fetch.page != null && isReady() && !awaitsClock(fetch.site, fetch.page)) {
        deliver(fetch, fetch.page);
      }
    }
    if (owed != Owed.NONE && isReady()) {
      askAround();
    }
  }

  private boolean awaitsClock(Site site, RetainedPage page) {
    return page.getValuesList().stream().anyMatch(value -> value.getContent().getExpires() != 0)
        && clocks.mustWait(site.name(), goOn);
  }

  private void askAround() {
    List<Site> wanting =
        topology.origins(Messages.STREAM).stream()
            .map(Origin::site)
            .filter(site -> !done.contains(site.id()) && !fetches.containsKey(site.id()))
            .filter(site -> filter.includes(site.name()) && topology.isReachable(site))
            .toList();
    Set<Long> located = wanting.isEmpty() ? Set.of() : Set.copyOf(stream().getLocatedBrokersList());
    for (Site site : wanting) {
      if (!located.contains(site.id())) {
        // The query has yet to learn where it starts there, and does not say when it has.
        retry.after(RETRY_DELAY);
      } else if (fetches.size() < MAX_FETCHES) {
        ask(new Fetch(site));
      }
    }
  }

  private void ask(Fetch fetch) {
    long broker = fetch.site.id();
    fetches.put(broker, fetch);
    RetainedAsk.Builder question =
        RetainedAsk.newBuilder()
            .setFilter(filter.topics().toString())
            .setAfter(lastTopics.getOrDefault(broker, ""));
    if (owingDeletions.contains(broker)) {
      question.setDeletedSince(startAt(broker));
    }
    values.ask(
        fetch.site,
        question.build(),
        page -> {
          fetch.page = page.orElse(null);
          if (page.isPresent()) {
            review.soon();
          } else {
            Duration delay = topology.isReachable(fetch.site) ? REFUSED_DELAY : Duration.ZERO;
            context.loop().schedule(delay, () -> finish(fetch));
          }
        });
  }

  private void deliver(Fetch fetch, RetainedPage page) {
    long broker = fetch.site.id();
    long start = owed == Owed.ALL ? Long.MAX_VALUE : startAt(broker);
    List<Message> messages = new ArrayList<>();
    for (MqttState.Retained value : page.getValuesList()) {
      String topic = value.getContent().getTopic();
      lastTopics.put(broker, topic);
      if (value.getPosition() < start && !fetch.newerTopics.contains(topic)) {
        shown(fetch.site.name(), Message.of(value.getContent())).ifPresent(messages::add);
      }
    }
    if (!page.getMore() || page.getValuesCount() == 0) {
      lastTopics.remove(broker);
      owingDeletions.remove(broker);
      done.add(broker);
    }
    send(messages, true);
    finish(fetch);
  }

  private void finish(Fetch fetch) {
    fetches.remove(fetch.site.id(), fetch);
    resume();
  }

  /** Returns where the query began at a broker that it has located. A later log is read whole. */
  private long startAt(long broker) {
    for (OriginCursor cursor : stream().getOriginsList()) {
      Origin origin = topology.origin(cursor.getOrigin());
      if (origin != null && origin.site().id() == broker) {
        return cursor.getStart();
      }
    }
    return 0;
  }

  private StreamCursor stream() {
    return position().getStreams(0);
  }

  private Optional<Message> shown(String site, Message message) {
    Optional<Message> shown = filter.shown(site, clocks.byOwnClock(site, message));
    if (shown.isEmpty()) {
      context.count(Counter.MQTT_SITE_MESSAGES_SKIPPED);
    }
    return shown;
  }
}

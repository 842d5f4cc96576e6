package dev.sluice.broker.reach;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.client.Failures;
import dev.sluice.broker.front.Front;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.session.Feed;
import dev.sluice.broker.mqtt.session.Feeds;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.ReachCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Serves an MQTT server's {@code $site/} and {@code $sql/} subscriptions. */
public final class Reach implements Feeds {
  private final OpenFeeds feeds;
  private final Sites sites;
  private @Nullable JsonRows json;

  /** Makes it, and from now on answers other brokers' questions about retained values. */
  public Reach(Front front, Topology topology, Questions questions, Server mqtt) {
    this.feeds = new OpenFeeds(front);
    this.sites =
        new Sites(
            topology,
            new RetainedValues(topology, questions, mqtt),
            new SiteClocks(front.context(), topology, questions));
  }

  @Override
  public boolean serves(String filter) {
    return filter.startsWith(SiteFilter.PREFIX) || filter.startsWith(SqlFilter.PREFIX);
  }

  @Override
  public Predicate<String> readableBy(Principal principal) {
    Map<String, Boolean> queries = new HashMap<>();
    return topic -> {
      if (principal.isAdmin() || !serves(topic)) {
        return principal.maySubscribeTopics(topic);
      }
      return topic.startsWith(SiteFilter.PREFIX)
          ? !principal.isLocalOnly() && principal.maySubscribeTopics(SiteFilter.topicOf(topic))
          : queries.computeIfAbsent(topic, sql -> mayAsk(principal, sql));
    };
  }

  private static boolean mayAsk(Principal principal, String topic) {
    try {
      Query query = Query.parse(SqlFilter.of(topic).sql());
      return Failures.denial(principal, query).isEmpty();
    } catch (QueryException noLongerAQuery) {
      return false;
    }
  }

  /**
   * Grants are the core's to check, on the query. Retained values are asked for only after that.
   */
  @Override
  public Feed open(Feed.Request request, Feed.Sink sink) {
    if (request.principal().isLocalOnly()) {
      return refuse(
          sink,
          Reason.NOT_AUTHORIZED,
          "a password, or a port without TLS, reaches local topics only");
    }
    try {
      ReachCursor from = cursorOf(request);
      return request.filter().startsWith(SiteFilter.PREFIX)
          ? openSites(request, sink, from)
          : openSql(request, sink, from);
    } catch (IllegalArgumentException e) {
      return refuse(sink, Reason.TOPIC_FILTER_INVALID, String.valueOf(e.getMessage()));
    } catch (InvalidProtocolBufferException e) {
      return refuse(sink, Reason.UNSPECIFIED_ERROR, "its place cannot be read: " + e.getMessage());
    }
  }

  private Feed openSites(Feed.Request request, Feed.Sink sink, ReachCursor from) {
    SiteFilter filter = SiteFilter.of(request.filter());
    return new SiteFeed(feeds, request, sink, filter, from, sites).start(filter.sql(), from);
  }

  private Feed openSql(Feed.Request request, Feed.Sink sink, ReachCursor from) {
    SqlFilter filter = SqlFilter.of(request.filter());
    // Not sooner, so that a broker starts without loading the JSON writer.
    json = json == null ? new JsonRows() : json;
    return new SqlFeed(feeds, request, sink, filter.topic(), json).start(filter.sql(), from);
  }

  private static ReachCursor cursorOf(Feed.Request request) throws InvalidProtocolBufferException {
    byte[] saved = request.cursor();
    ReachCursor cursor =
        saved == null ? ReachCursor.getDefaultInstance() : ReachCursor.parseFrom(saved);
    if (cursor.getVersion() > QueryFeed.CURSOR_VERSION) {
      throw new InvalidProtocolBufferException("a newer version of Sluice saved it");
    }
    return cursor;
  }

  private static Feed refuse(Feed.Sink sink, Reason reason, String text) {
    sink.onRefused(reason, text);
    return new Feed() {
      @Override
      public void resume() {}

      @Override
      public void close() {}
    };
  }
}

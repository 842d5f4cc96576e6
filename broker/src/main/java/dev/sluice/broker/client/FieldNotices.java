package dev.sluice.broker.client;

import dev.sluice.broker.catalog.FieldDirectory.Unseen;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.Protocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells a subscriber, once, of names that no origin has seen. Each stream is looked at when it has
 * an origin, which may be long after the subscription began. No reading waits for the answer.
 */
final class FieldNotices {
  /** Past this many, a subscription is told no more. */
  private static final int MAX_NOTICES = 10;

  /** Among more streams than this, none is suggested, which bounds the work on the loop. */
  private static final int MAX_COMPARED_STREAMS = 4096;

  /** A new origin is known a moment before its first readings are. */
  private static final Duration SECOND_LOOK = Duration.ofSeconds(2);

  private final Subscription subscription;
  private final Clients clients;
  private final FieldCheck check;
  private final Runnable onAnswer;

  /** The names of the sources that have had no origin, by the stream that they read. */
  private final Map<String, List<String>> withoutOrigin = new LinkedHashMap<>();

  private int asking;
  private int told;
  private boolean closed;

  FieldNotices(Subscription subscription, FieldCheck check, Runnable onAnswer) {
    this.subscription = subscription;
    this.clients = subscription.session.clients;
    this.check = check;
    this.onAnswer = onAnswer;
    for (String name : check.streams()) {
      withoutOrigin
          .computeIfAbsent(Source.named(name).stream(), key -> new ArrayList<>())
          .add(name);
    }
    check.streams().stream()
        .map(Source::named)
        .filter(this::hasNamesake)
        .limit(MAX_NOTICES)
        .forEach(
            filter ->
                subscription.notice(
                    "%s is a topic filter; for the stream of that name, write %s"
                        .formatted(filter.sql(), Source.of(filter.toString()).sql()),
                    false));
  }

  private boolean hasNamesake(Source source) {
    return source.topics() != null
        && !clients.topology.origins(source.toString()).isEmpty()
        && subscription.session.principal.mayKnowOf(Source.of(source.toString()));
  }

  /** Asks about those of a member's streams that have gained their first origin. */
  void review(Member member) {
    for (String stream : member.streams()) {
      if (withoutOrigin.containsKey(stream) && !clients.topology.origins(stream).isEmpty()) {
        withoutOrigin.remove(stream).forEach(name -> ask(name, true));
      }
    }
  }

  /** Says why a one-time answer is empty. A live query may well be older than its stream. */
  void reportUnknownStreams() {
    withoutOrigin.values().stream()
        .flatMap(List::stream)
        .limit(MAX_NOTICES)
        .map(stream -> whyEmpty(stream))
        .forEach(text -> subscription.notice(text, false));
  }

  private String whyEmpty(String stream) {
    if (Source.named(stream).hasTopics()) {
      return "no broker in reach has had an MQTT message";
    }
    boolean mayBeTopic = !clients.topology.origins(Messages.STREAM).isEmpty();
    return "no broker in reach has readings of '%s'%s%s"
        .formatted(
            stream,
            cure(stream),
            mayBeTopic ? "; if a topic is meant, write it in single quotes" : "");
  }

  private String cure(String stream) {
    Set<String> all = clients.topology.streams();
    List<String> others =
        all.size() > MAX_COMPARED_STREAMS
            ? List.of()
            : all.stream()
                .filter(name -> !name.equals(stream) && Protocol.streamNameFault(name).isEmpty())
                .filter(name -> subscription.session.principal.mayKnowOf(Source.of(name)))
                .sorted()
                .toList();
    return Spelling.nearest(stream, others)
        .map("; the nearest stream is '%s'"::formatted)
        .orElse("");
  }

  /** Returns whether no answer is awaited, so that a one-time query may end. */
  boolean isSettled() {
    return asking == 0;
  }

  void close() {
    closed = true;
  }

  private void ask(String stream, boolean isFirst) {
    if (closed || clients.catalog.fields().knowsAll(stream, check.namesOf(stream))) {
      return;
    }
    asking++;
    clients
        .catalog
        .fields()
        .unseen(
            stream,
            check.namesOf(stream),
            unseen -> {
              asking--;
              if (!unseen.known().isEmpty()) {
                tell(stream, unseen);
              } else if (isFirst) {
                clients.context.loop().schedule(SECOND_LOOK, () -> ask(stream, false));
              }
              onAnswer.run();
            });
  }

  private void tell(String stream, Unseen unseen) {
    for (String name : unseen.names()) {
      if (!closed && unseen.certain() && told++ < MAX_NOTICES) {
        subscription.notice(check.notice(stream, name, unseen.known()), false);
      }
    }
  }
}

package dev.sluice.broker.reach;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.RetainedAsk;
import dev.sluice.proto.wire.RetainedPage;
import dev.sluice.proto.wire.Routed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Fetches pages of other brokers' retained values, and serves this one's.
 *
 * <p>One page at a time is asked of each broker, so a thousand clients that reconnect together do
 * not flood a slow link. Those that wait for the same page share it. None joins a question that has
 * been sent, since its answer may be older than the one who would join.
 */
final class RetainedValues {
  /** A page ends with the value that takes it past this. */
  private static final int PAGE_BYTES = 64 << 10;

  private static final int MAX_PAGE_VALUES = 1024;

  private final Questions questions;
  private final Retained own;
  private final Set<Chore> watchers = new LinkedHashSet<>();

  /** For each broker that has a question out, those that have yet to be sent. */
  private final Map<Long, Map<RetainedAsk, List<Consumer<Optional<RetainedPage>>>>> waiting =
      new HashMap<>();

  RetainedValues(Topology topology, Questions questions, Server mqtt) {
    this.questions = questions;
    this.own = mqtt.retained();
    questions.serve(Routed.BodyCase.RETAINED_ASK, call -> mqtt.whenReady(() -> answer(call)));
    topology.onRoutesChanged(() -> watchers.forEach(Chore::soon));
    topology.onOrigin(
        origin -> {
          if (origin.stream().equals(Messages.STREAM)) {
            watchers.forEach(Chore::soon);
          }
        });
  }

  /** Has a chore done whenever a broker may have come into reach, or stored its first message. */
  void watch(Chore chore) {
    watchers.add(chore);
  }

  void unwatch(Chore chore) {
    watchers.remove(chore);
  }

  /** Asks, and later calls back once: with nothing if the broker refused or went out of reach. */
  void ask(Site site, RetainedAsk question, Consumer<Optional<RetainedPage>> done) {
    boolean idle = !waiting.containsKey(site.id());
    waiting
        .computeIfAbsent(site.id(), broker -> new LinkedHashMap<>())
        .computeIfAbsent(question, same -> new ArrayList<>())
        .add(done);
    if (idle) {
      sendNext(site);
    }
  }

  private void sendNext(Site site) {
    var queue = waiting.getOrDefault(site.id(), Map.of());
    if (queue.isEmpty()) {
      waiting.remove(site.id());
      return;
    }
    var next = queue.entrySet().iterator().next();
    queue.remove(next.getKey());
    questions.ask(
        site,
        Routed.newBuilder().setRetainedAsk(next.getKey()),
        answer -> {
          Optional<RetainedPage> page =
              answer
                  .filter(Routed::hasRetainedPage)
                  .map(Routed::getRetainedPage)
                  .filter(each -> each.getValuesCount() <= MAX_PAGE_VALUES);
          next.getValue().forEach(done -> done.accept(page));
          sendNext(site);
        });
  }

  private void answer(Call call) {
    RetainedAsk question = call.question().routed().getRetainedAsk();
    Optional<String> fault = TopicFilter.fault(question.getFilter());
    if (fault.isPresent()) {
      call.refuse(fault.get());
      return;
    }
    call.answer(Routed.newBuilder().setRetainedPage(page(question)));
  }

  /** Merges the values with any deletions that are asked for, in the order of their topics. */
  private RetainedPage.Builder page(RetainedAsk question) {
    TopicFilter filter = TopicFilter.of(question.getFilter());
    String after = question.getAfter().isEmpty() ? null : question.getAfter();
    long since = question.getDeletedSince();
    Retained.Value value = own.next(filter, after);
    Retained.Value deletion =
        question.hasDeletedSince() ? own.nextDeletion(filter, after, since) : null;
    RetainedPage.Builder page = RetainedPage.newBuilder();
    for (long bytes = 0; bytes < PAGE_BYTES && page.getValuesCount() < MAX_PAGE_VALUES; ) {
      Retained.Value next;
      if (value != null && (deletion == null || value.topic().compareTo(deletion.topic()) < 0)) {
        next = value;
        value = own.next(filter, next.topic());
      } else if (deletion != null) {
        next = deletion;
        deletion = own.nextDeletion(filter, next.topic(), since);
      } else {
        break;
      }
      page.addValues(next.saved());
      bytes += next.message().weight();
    }
    return page.setMore(value != null || deletion != null);
  }
}

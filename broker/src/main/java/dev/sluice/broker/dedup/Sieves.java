package dev.sluice.broker.dedup;

import com.google.protobuf.ByteString;
import dev.sluice.broker.dedup.kept.Memory;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Sift;
import dev.sluice.proto.wire.Sifted;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves pages of this broker's origins to any broker, this one included. Used on the loop. */
final class Sieves {
  /** A withdrawal can be lost with a link, so a question that waits this long is sent back. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

  private record Name(long origin, long start, ByteString digest) {
    static Name of(Sift question) {
      return new Name(question.getOrigin(), question.getStart(), question.getDigest());
    }
  }

  private record InUse(Sieve sieve, Map<Call, PageMaker> makers) {}

  private final Services services;
  private final Memory memory;
  private final int limit;
  private final Map<Name, InUse> inUse = new LinkedHashMap<>();
  private final Idle<Name, Sieve> idle;
  private final Chore sweep;

  Sieves(Services services, Memory memory, int limit) {
    this.services = services;
    this.memory = memory;
    this.limit = limit;
    this.idle = new Idle<>(services.context(), Sieve::close);
    this.sweep = new Chore(services.context().loop(), this::sweep);
    services.questions().serve(Routed.BodyCase.SIFT, this::onCall);
  }

  private void onCall(Call call) {
    Sift question = call.question().routed().getSift();
    if (serveIfKnown(call)) {
      return;
    } else if (question.getQuery().isEmpty()) {
      call.answer(Routed.newBuilder().setSifted(Sifted.newBuilder().setUnknown(true)));
    } else {
      services
          .context()
          .offload(() -> read(question), (recipe, failure) -> onRead(call, recipe, failure));
    }
  }

  private static Recipe read(Sift question) {
    if (!Recipe.digest(question.getQuery()).equals(question.getDigest())) {
      throw new IllegalArgumentException("the query does not match its digest");
    }
    return Recipe.of(Query.parse(question.getQuery()));
  }

  private void onRead(Call call, @Nullable Recipe recipe, @Nullable Throwable failure) {
    if (!call.isOpen() || serveIfKnown(call)) {
      return;
    } else if (recipe == null) {
      call.refuse(cannot(failure == null ? null : failure.getCause()));
    } else if (inUse.size() >= limit) {
      services.context().count(Counter.REFUSED_QUERIES);
      call.refuse(atLimit(services, limit));
    } else {
      idle.trim(limit - inUse.size() - 1, memory.isScarce());
      Name name = Name.of(call.question().routed().getSift());
      idle.put(name, new Sieve(recipe, name.start, services, memory, cause -> fail(name, cause)));
      serveIfKnown(call);
    }
  }

  private boolean serveIfKnown(Call call) {
    Sift question = call.question().routed().getSift();
    Name name = Name.of(question);
    InUse used = inUse.get(name);
    Sieve sieve = used == null ? idle.take(name) : used.sieve;
    if (sieve == null) {
      return false;
    }
    used = inUse.computeIfAbsent(name, any -> new InUse(sieve, new LinkedHashMap<>()));
    try {
      Relay relay = relayFor(question, sieve.recipe);
      // Otherwise this log was restored from an older copy. The asker hears so, and withdraws.
      if (Math.max(question.getFrom(), question.getTo()) <= relay.head()) {
        used.makers.put(
            call,
            new PageMaker(
                services,
                relay,
                sieve,
                call,
                ended -> release(name, call, ended && question.getLast())));
        sweep.after(LONGEST_WAIT);
        return true;
      }
    } catch (IllegalArgumentException e) {
      call.refuse(cannot(e));
    }
    release(name, call, false);
    return true;
  }

  private Relay relayFor(Sift question, Recipe recipe) {
    Origin origin = services.topology().origin(question.getOrigin());
    if (origin == null
        || origin.site() != services.topology().self()
        || !origin.stream().equals(recipe.stream())) {
      throw new IllegalArgumentException("it holds no such origin of '" + recipe.stream() + "'");
    } else if (question.getStart() < 0
        || question.getFrom() < question.getStart()
        || (question.hasTo() && question.getTo() <= question.getFrom())
        || question.getWant() == Sift.Want.UNRECOGNIZED) {
      throw new IllegalArgumentException("it does not understand what is asked for");
    }
    return services.sharing().relay(origin);
  }

  private void release(Name name, Call call, boolean forGood) {
    InUse used = inUse.get(name);
    if (used == null) {
      return;
    }
    used.makers.remove(call);
    if (used.makers.isEmpty()) {
      inUse.remove(name);
      if (forGood) {
        used.sieve.close();
      } else {
        idle.put(name, used.sieve);
      }
    }
  }

  private void sweep() {
    inUse.values().stream()
        .flatMap(used -> used.makers.values().stream())
        .toList()
        .forEach(maker -> maker.sendBackAfter(LONGEST_WAIT));
    if (!inUse.isEmpty()) {
      sweep.after(LONGEST_WAIT);
    }
  }

  private void fail(Name name, Throwable cause) {
    InUse used = inUse.remove(name);
    Sieve sieve = used == null ? idle.take(name) : used.sieve;
    if (used != null) {
      List.copyOf(used.makers.values()).forEach(maker -> maker.refuse(cannot(cause)));
    }
    if (sieve != null) {
      sieve.close();
    }
  }

  private String cannot(@Nullable Throwable cause) {
    return "'%s' cannot run DEDUP: %s"
        .formatted(services.topology().self().name(), cause == null ? "" : cause.getMessage());
  }

  static String atLimit(Services services, int limit) {
    return "'%s' is running its limit of %d DEDUP queries; give it more heap"
        .formatted(services.topology().self().name(), limit);
  }

  Stream<Status.Dedup> report() {
    return Stream.concat(
        inUse.values().stream().map(used -> used.sieve.report(false)),
        idle.values().map(sieve -> sieve.report(true)));
  }
}

package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.access.Grant.Action;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.topic.TopicFilter;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client that has been let in, and what it may do. That never changes: if its grants do, its
 * connections end ({@link Gate#watch}). Any thread may use it.
 */
public final class Principal {
  /** Every client of a broker that has no credentials, and a broker's own parts. */
  public static final Principal UNRESTRICTED = of("", List.of(Grant.ADMIN));

  private final String name;
  private final List<Grant> grants;
  private final Map<Action, List<TopicFilter>> topics = new EnumMap<>(Action.class);
  private final boolean admin;
  private final boolean localOnly;

  private final @Nullable Credential credential;
  private final Supplier<Optional<String>> fault;

  Principal(
      String name,
      List<Grant> grants,
      boolean localOnly,
      @Nullable Credential credential,
      Supplier<Optional<String>> fault) {
    this.name = name;
    this.grants = List.copyOf(grants);
    this.admin = !localOnly && grants.contains(Grant.ADMIN);
    this.localOnly = localOnly;
    this.credential = credential;
    this.fault = fault;
    for (Action action : Action.values()) {
      topics.put(
          action,
          grants.stream()
              .filter(grant -> grant.action() == action && grant.target() == Grant.Target.TOPIC)
              .map(grant -> TopicFilter.of(grant.pattern()))
              .toList());
    }
  }

  /** Makes one that is never revoked. */
  public static Principal of(String name, List<Grant> grants) {
    return new Principal(name, grants, false, null, Optional::empty);
  }

  /** Returns the name of its token, certificate or password. It is empty for UNRESTRICTED. */
  public String name() {
    return name;
  }

  /** Returns the same client, which is also put out once {@code ended} gives a reason. */
  public Principal until(Supplier<Optional<String>> ended) {
    return new Principal(name, grants, localOnly, credential, () -> fault().or(ended));
  }

  /** Returns what let it in, if it had to show anything. */
  public Optional<Credential> credential() {
    return Optional.ofNullable(credential);
  }

  /** Returns why what let it in no longer holds, once that is so. */
  public Optional<String> fault() {
    return fault.get();
  }

  /** Returns whether it may do and see everything. */
  public boolean isAdmin() {
    return admin;
  }

  /** Returns whether it is kept to this broker's topics: no other site, no stream and no SQL. */
  public boolean isLocalOnly() {
    return localOnly;
  }

  /** Returns whether it may publish to a stream. */
  public boolean mayPublish(String stream) {
    return may(Action.PUBLISH, stream);
  }

  /** Returns whether it may read all of a stream. */
  public boolean maySubscribe(String stream) {
    return may(Action.SUBSCRIBE, stream);
  }

  /** Returns whether it may publish to a topic. */
  public boolean mayPublishTopic(String topic) {
    if (admin) {
      return true;
    }
    for (TopicFilter granted : topics(Action.PUBLISH)) {
      if (granted.matches(topic)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether one grant holds every topic of a filter, which must be well-formed. */
  public boolean maySubscribeTopics(String filter) {
    return admin || may(Action.SUBSCRIBE, TopicFilter.of(filter));
  }

  /** Returns whether one grant holds every topic of a filter. */
  public boolean may(Action action, TopicFilter filter) {
    return admin || topics(action).stream().anyMatch(granted -> granted.contains(filter));
  }

  /** Returns whether it may do something with a stream. */
  public boolean may(Action action, String stream) {
    if (admin || localOnly) {
      return admin;
    }
    for (Grant grant : grants) {
      if (grant.action() == action && grant.matchesStream(stream)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether it may do something with all that a query or a statement names. */
  public boolean may(Action action, Source source) {
    TopicFilter filter = source.topics();
    return filter == null ? may(action, source.stream()) : !localOnly && may(action, filter);
  }

  /** Returns whether it may know that a stream or a filter exists: whether any grant holds it. */
  public boolean mayKnowOf(Source source) {
    return Stream.of(Action.values()).anyMatch(action -> may(action, source));
  }

  /**
   * Returns why it may not do something, if it may not. It says nothing of whether the source
   * exists.
   */
  public Optional<String> refusal(Action action, Source source) {
    return may(action, source)
        ? Optional.empty()
        : Optional.of(
            "'%s' has no grant to %s '%s'; 'sluice trust' gives one with --%s"
                .formatted(
                    name,
                    action == Action.ADMINISTER ? "administer" : Grant.word(action) + " to",
                    source,
                    Grant.word(action)));
  }

  /** Returns why it may not do what only an administrator may, if it is none. */
  public Optional<String> refusalOf(String deed) {
    return admin
        ? Optional.empty()
        : Optional.of(
            "'%s' has no grant to %s; 'sluice trust' gives one with --admin".formatted(name, deed));
  }

  /**
   * Returns the id under which one of its publishers is stored. No other client can come by it, and
   * so have this one's batches taken for repeats. Consecutive ids mostly stay so, which spreads
   * them evenly over a site's partitions.
   */
  public long ownPublisher(long id) {
    if (name.isEmpty()) {
      return id;
    }
    MessageDigest digest = Digests.sha256();
    digest.update(ByteBuffer.allocate(Long.BYTES).putLong(0, id >>> Byte.SIZE));
    return ByteBuffer.wrap(digest.digest(name.getBytes(UTF_8))).getLong() + (id & 0xFF);
  }

  /** Returns whether it may see and cancel what another client of this broker does. */
  public boolean oversees(Principal other) {
    return admin || name.equals(other.name);
  }

  private List<TopicFilter> topics(Action action) {
    return topics.getOrDefault(action, List.of());
  }

  @Override
  public String toString() {
    return name;
  }
}

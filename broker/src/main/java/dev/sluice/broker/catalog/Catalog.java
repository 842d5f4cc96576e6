package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.upkeep.Space;
import dev.sluice.predicate.query.Definition;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.Confirm;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes decisions about streams and brokers, and acts on them, whichever broker made them. */
public final class Catalog {
  /** A decision that is in force here, and on its way to the other brokers. */
  public final class Decision {
    private final CatalogEntry entry;

    private Decision(CatalogEntry entry) {
      this.entry = entry;
    }

    /**
     * Finds the brokers that do not have it on disk yet. The question follows the decision over
     * each link, so those in reach have heard of it by then.
     */
    public void confirm(Consumer<List<Site>> unconfirmed) {
      Confirm.Builder confirm =
          Confirm.newBuilder().setEntry(Entries.blank(entry)).setVersion(Entries.latest(entry));
      // Edges wait for nobody, and are not told of each other.
      List<Site> sites =
          topology.sites().stream().filter(site -> entry.hasStream() || !site.isEdge()).toList();
      Survey.ask(
          context,
          questions,
          sites,
          Routed.newBuilder().setConfirm(confirm),
          result -> {
            List<Site> others = new ArrayList<>(sites);
            others.removeAll(result.agreed());
            unconfirmed.accept(others);
          });
    }
  }

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Log log;

  private final List<Consumer<String>> dropListeners = new ArrayList<>();
  private final List<Consumer<String>> definitionListeners = new ArrayList<>();
  private final SeenFields seen;
  private final FieldDirectory fields;
  private final Purges purges;
  private final Ledger ledger;
  private final Definitions definitions;
  private final Announcer announcer;

  /** Starts from what the log remembers. {@code origins} finds this broker's own, by stream. */
  public Catalog(
      Context context,
      Topology topology,
      Questions questions,
      Log log,
      Space space,
      Function<String, Collection<Log.OriginState>> origins) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.log = log;

    this.definitions = new Definitions(context, space);
    this.announcer = new Announcer(context, topology);
    this.seen = new SeenFields(log, origins);
    this.fields =
        new FieldDirectory(context, topology, questions, seen, definitions::declaredNames);
    this.purges = new Purges(context.loop(), log, origins, seen);
    this.ledger = new Ledger(context, log, this::onChange);
    ledger.entries().forEach(this::enforce);
    questions.answer(Routed.BodyCase.CONFIRM, (asked, reply) -> confirm(asked.getConfirm(), reply));
  }

  /** Adds a listener for the name of each stream that is dropped. */
  public void onDrop(Consumer<String> listener) {
    dropListeners.add(listener);
  }

  /** Adds a listener for the name of each stream whose definition may have changed. */
  public void onDefinition(Consumer<String> listener) {
    definitionListeners.add(listener);
  }

  /** Returns why a stream takes no readings here now, if it does not. */
  public Optional<String> refusal(String stream) {
    return definitions.refusal(stream);
  }

  public FieldDirectory fields() {
    return fields;
  }

  /** Returns the streams of which this broker has taken readings, and not dropped them all. */
  public Set<String> heldStreams() {
    return seen.streams();
  }

  /** Returns the checks of every defined stream, in the order of their names. */
  public Collection<Checks> defined() {
    return definitions.all();
  }

  public Optional<Definition> definition(String stream) {
    return definitions.of(stream);
  }

  /**
   * Returns a published batch as it is to be stored.
   *
   * @throws BadReading if a reading breaks the stream's definition; then none may be stored
   */
  public Batch admit(String stream, Batch batch) throws BadReading {
    Batch admitted = definitions.admit(stream, batch);
    if (batch.size() > 0) {
      seen.note(stream, batch);
    }
    return admitted;
  }

  /** Takes readings that have been stored, whether or not they came through {@link #admit}. */
  public void onCommit(Log.Commit commit) {
    seen.note(commit.origin().stream(), commit.batch());
  }

  /** Defines a stream, in place of any other definition. Empty if the catalog is full. */
  public Optional<Decision> define(Definition definition) {
    CatalogEntry.Builder entry = Entries.ofStream(definition.stream()).toBuilder();
    entry.getCreateBuilder().setVersion(ledger.nextVersion()).setSql(definition.sql());
    return decide(entry.build());
  }

  /** Drops a stream's present generation, unless this request has. Empty if the catalog is full. */
  public Optional<Decision> drop(String stream, long request) {
    CatalogEntry known = ledger.about(Entries.ofStream(stream));
    if (wasDroppedBy(stream, request)) {
      return Optional.of(new Decision(known));
    }
    CatalogEntry.Builder entry = Entries.ofStream(stream).toBuilder();
    entry
        .getDropBuilder()
        .setVersion(ledger.nextVersion())
        .setGeneration(Entries.latest(known))
        .setRequest(request);
    return decide(entry.build());
  }

  /** Returns whether a stream's latest DROP was given by this request. */
  public boolean wasDroppedBy(String stream, long request) {
    return request != 0 && ledger.about(Entries.ofStream(stream)).getDrop().getRequest() == request;
  }

  /** Returns whether a stream has ever been dropped. */
  public boolean wasDropped(String stream) {
    return ledger.about(Entries.ofStream(stream)).hasDrop();
  }

  /** Has every broker stop waiting for one. Empty if the catalog is full. */
  public Optional<Decision> forget(Site site) {
    return setStanding(site.id(), true);
  }

  private Optional<Decision> setStanding(long broker, boolean forgotten) {
    CatalogEntry.Builder entry = Entries.ofBroker(broker).toBuilder();
    entry.getStandingBuilder().setVersion(ledger.nextVersion()).setForgotten(forgotten);
    return decide(entry.build());
  }

  private Optional<Decision> decide(CatalogEntry entry) {
    return ledger.decide(entry) ? Optional.of(new Decision(entry)) : Optional.empty();
  }

  /** Opens a link. */
  public void onLinkUp(Link link) {
    ledger.onLinkUp(link);
    welcomeBack(link);
  }

  /** A forgotten broker says itself that it is back. An edge may not, so its neighbour does. */
  private void welcomeBack(Link link) {
    if (link.isToEdge()
        && ledger.about(Entries.ofBroker(link.broker())).getStanding().getForgotten()) {
      setStanding(link.broker(), false);
    }
  }

  /** Withdraws a link. */
  public void onLinkDown(Link link) {
    ledger.onLinkDown(link);
  }

  /** Takes a neighbour's digest or news. */
  public void onMessage(Link link, Frame frame) {
    if (frame.hasCatalogDigest()) {
      ledger.onDigest(link, frame.getCatalogDigest());
    } else {
      ledger.onNews(link, frame.getCatalogNews());
    }
  }

  private void confirm(Confirm asked, Consumer<Routed.Builder> reply) {
    CatalogEntry known = ledger.about(asked.getEntry());
    boolean heard = Entries.ORDER.compare(Entries.latest(known), asked.getVersion()) >= 0;
    purges.whenIdle(
        () ->
            log.whenRemembered(
                stored -> reply.accept(Routed.newBuilder().setAgreed(heard && stored))));
  }

  private void onChange(CatalogEntry before, CatalogEntry after, Moment dropped) {
    if (Entries.dropsReadings(before, after)) {
      String stream = after.getStream();
      purges.purge(stream, dropped);
      fields.forget(stream);
      dropListeners.forEach(listener -> listener.accept(stream));
    }
    announcer.announce(before, after);
    enforce(after);
  }

  private void enforce(CatalogEntry entry) {
    boolean forgotten = entry.getStanding().getForgotten();
    if (entry.hasStream()) {
      definitions.enforce(entry);
      definitionListeners.forEach(listener -> listener.accept(entry.getStream()));
    } else if (entry.getBroker() != topology.self().id()) {
      topology.setForgotten(entry.getBroker(), forgotten);
      context.loop().execute(() -> topology.links().toList().forEach(this::welcomeBack));
    } else if (forgotten && !context.isEdge()) {
      context.loop().execute(() -> setStanding(entry.getBroker(), false));
    }
  }
}

package dev.sluice.broker.border;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Positions;
import dev.sluice.proto.wire.Routed;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A backbone broker's end of a link to an edge. It holds both directions to the {@link Policy}. */
final class Guard {
  /** Whatever is taken must fit a frame again on the next link, whatever that adds. */
  private static final long MAX_MESSAGE_BYTES = Protocol.MAX_FRAME_BYTES - (1 << 20);

  /** An edge that dials sets its link's rate, and could keep it below that of its own demands. */
  private static final int MAX_HELD_MESSAGES = 100_000;

  /** Askers that have gone leave their questions open. A new link starts with none. */
  private static final int SPARE_QUESTIONS = 10_000;

  private final Border border;
  private final Context context;
  private final Link link;
  private final Identity.Broker edge;
  private final boolean edgeDialled;
  private final OpenQuestions open;
  private final Set<Frame.BodyCase> digests = EnumSet.noneOf(Frame.BodyCase.class);

  Guard(Border border, Link link, Identity.Broker edge, boolean edgeDialled) {
    this.border = border;
    this.context = border.context;
    this.link = link;
    this.edge = edge;
    this.edgeDialled = edgeDialled;
    this.open = new OpenQuestions(context, this::onOverdue);
  }

  /** Returns a message of the edge's as it may be acted on, or null. An overstep ends the link. */
  @Nullable Message admit(Message message) {
    try {
      holdBack();
      return check(message);
    } catch (Overstep overstep) {
      cutOff(overstep);
      return null;
    }
  }

  // Many messages earn a reply, which must not pile up for an edge that does not read.
  private void holdBack() throws Overstep {
    Connection connection = link.connection();
    Overstep.unless(
        connection.heldMessages() <= MAX_HELD_MESSAGES, "asked for more than its link carries");
    if (!connection.transport().isWritable()) {
      connection.setPaused(Connection.Pause.UNREAD, true);
    }
  }

  private @Nullable Message check(Message message) throws Overstep {
    Frame frame = message.frame();
    if (!Policy.edgeMaySend(frame, link.broker())) {
      throw new Overstep(describe(frame));
    }
    Overstep.unless(message.weight() <= MAX_MESSAGE_BYTES, "sent a message too large to pass on");
    return switch (frame.getBodyCase()) {
      case ADVERT -> Message.of(Frame.newBuilder().setAdvert(vouchFor(frame.getAdvert())));
      case ROUTED -> isAwaited(frame.getRouted()) ? message : null;
      case CAPS -> {
        Overstep.unless(edgeDialled, "set the caps of a link that it did not dial");
        yield message;
      }
      case DIGEST -> {
        checkIsFirst(frame);
        // The digest is kept for the life of the link.
        yield Message.of(
            Frame.newBuilder()
                .setDigest(
                    Adverts.keep(frame.getDigest(), id -> border.topology.site(id) != null)));
      }
      case CATALOG_DIGEST, REVOCATION_DIGEST -> {
        checkIsFirst(frame);
        yield message;
      }
      case REVOCATION -> {
        Revocations.Verdict verdict = border.revocations.learn(frame.getRevocation());
        Overstep.unless(verdict != Revocations.Verdict.FORGED, "forged a revocation");
        if (verdict == Revocations.Verdict.REWORDED) {
          border.churn.spend(edge.name());
        }
        yield null;
      }
      default -> message;
    };
  }

  private void checkIsFirst(Frame digest) throws Overstep {
    Overstep.unless(digests.add(digest.getBodyCase()), "asked twice for what it lacks");
  }

  private static String describe(Frame frame) {
    Routed routed = frame.getRouted();
    return switch (frame.getBodyCase()) {
      case OPEN_FLOW -> "asked for readings";
      case CATALOG_NEWS -> "tried to change the catalog";
      case ADVERT -> "advertised another broker";
      case ROUTED ->
          routed.getIsAnswer()
              ? "answered for another broker"
              : "asked a question, " + label(routed.getBodyCase());
      default -> "sent " + label(frame.getBodyCase());
    };
  }

  private static String label(Enum<?> kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  private Advert vouchFor(Advert claimed) throws Overstep {
    Advert advert = border.adverts.vouchFor(claimed, link, edge);
    Site site = border.topology.site(link.broker());
    // New origins have a ceiling of their own.
    if (site == null || (site.isNews(advert.getStamp()) && !site.onlyGainsOrigins(advert))) {
      border.churn.spend(edge.name());
    }
    return advert;
  }

  private boolean isAwaited(Routed answer) throws Overstep {
    for (Positions.Entry entry : answer.getPositions().getEntriesList()) {
      Origin origin = border.topology.origin(entry.getOrigin());
      Overstep.unless(
          origin == null || origin.site().id() == link.broker(),
          "gave a position in an origin of another broker");
    }
    return open.take(answer);
  }

  /** Returns a message for the edge as it may be sent, or null if it is withheld. */
  @Nullable Message screen(Message message) {
    Frame frame = message.frame();
    long id = link.broker();
    if (!Policy.edgeMayReceive(frame, id, border.topology)) {
      border.onWithheld(frame, "'" + edge.name() + "' is an edge, and may not be asked that");
      return null;
    } else if (frame.hasDigest()) {
      // Its own advert is the only one that it may send.
      return Message.of(
          Frame.newBuilder().setDigest(Adverts.keep(frame.getDigest(), other -> other == id)));
    } else if (frame.hasAdvert()) {
      return Message.of(Frame.newBuilder().setAdvert(Adverts.abridge(frame.getAdvert(), id)));
    } else if (frame.hasRouted()) {
      open.onAsked(frame.getRouted());
      if (open.size() > context.limits().flowsPerLink() + SPARE_QUESTIONS) {
        link.connection().refuse("too many questions have had no answer");
        return null;
      }
    }
    return message;
  }

  /** The edge's id may turn out to be another's, if this broker had not met that one yet. */
  void onRoutesChanged() {
    open.onRoutesChanged();
    try {
      if (link.connection().isOpen() && border.topology.site(link.broker()) != null) {
        border.adverts.checkId(link.broker(), edge.name());
      }
    } catch (Overstep overstep) {
      cutOff(overstep);
    }
  }

  private void onOverdue() {
    if (link.connection().isOpen()) {
      String message =
          "The edge '%s' has not given its heads for a minute, and new subscriptions wait for them"
              .formatted(edge.name());
      context.report(new Event(Event.Kind.EDGE_UNRESPONSIVE, edge.name(), message));
    }
  }

  private void cutOff(Overstep overstep) {
    link.connection().refuse(border.report(edge, link.connection().transport(), overstep));
  }
}

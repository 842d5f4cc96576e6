package dev.sluice.broker.border;

import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Routed.BodyCase;
import java.util.Optional;

/**
 * All that may cross a link between an edge and the backbone. What is not listed may not, so a new
 * message or question is closed to edges until it is added here.
 *
 * <p>An edge offers its own origins and answers what it is asked. It is told the way to the
 * backbone's brokers, the definitions of streams and the revocations, and nothing of other sites.
 */
final class Policy {
  private Policy() {}

  /** Returns whether the edge that has this id may send a frame. */
  static boolean edgeMaySend(Frame frame, long edge) {
    return switch (frame.getBodyCase()) {
      case MARK, CAPS, DIGEST, CATALOG_DIGEST, SLICE, FLOW_ENDED -> true;
      // The authority signs these, so it does not matter who carries them.
      case REVOCATION_DIGEST, REVOCATION -> true;
      case ADVERT -> frame.getAdvert().getStamp().getBroker() == edge;
      case ROUTED -> frame.getRouted().getIsAnswer() && frame.getRouted().getFrom() == edge;
      default -> false;
    };
  }

  /** Returns whether it may be sent one. {@link Adverts} cuts digests and adverts down first. */
  static boolean edgeMayReceive(Frame frame, long edge, Topology topology) {
    return switch (frame.getBodyCase()) {
      case MARK, CAPS, DIGEST, REVOCATION_DIGEST, REVOCATION -> true;
      case OPEN_FLOW, CHANGE_FLOW, CLOSE_FLOW, CREDIT -> true;
      case ADVERT -> {
        long broker = frame.getAdvert().getStamp().getBroker();
        yield broker == edge || isBackbone(broker, topology);
      }
      case CATALOG_NEWS -> {
        CatalogEntry entry = frame.getCatalogNews().getEntry();
        yield entry.hasStream() || isBackbone(entry.getBroker(), topology);
      }
      case ROUTED -> frame.getRouted().getTo() == edge && answerTo(frame.getRouted()).isPresent();
      default -> false;
    };
  }

  /** Returns the kind of answer that a question takes, if it may be put to an edge. */
  static Optional<BodyCase> answerTo(Routed question) {
    if (question.getIsAnswer()) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (question.getBodyCase()) {
          case WITHDRAW, PANE_NOTE -> BodyCase.BODY_NOT_SET;
          case LOCATE -> BodyCase.POSITIONS;
          case LIST_FIELDS -> BodyCase.FIELDS_SEEN;
          case LIST_STREAMS -> BodyCase.STREAMS_HELD;
          case LIST_SUBSCRIBERS -> BodyCase.SUBSCRIBERS_SERVED;
          case CANCEL_SUBSCRIPTION -> BodyCase.AGREED;
          case CONFIRM -> question.getConfirm().getEntry().hasStream() ? BodyCase.AGREED : null;
          case PANE_ASK -> BodyCase.PANE_PAGE;
          case RETAINED_ASK -> BodyCase.RETAINED_PAGE;
          case ASK_TIME -> BodyCase.WALL_NANOS;
          case SIFT -> BodyCase.SIFTED;
          // To conduct an exchange, it would have to question another site.
          case JOIN_ASK -> question.getJoinAsk().hasConduct() ? null : BodyCase.JOIN_ANSWER;
          default -> null;
        });
  }

  private static boolean isBackbone(long broker, Topology topology) {
    Site site = topology.site(broker);
    return site != null && !site.isEdge();
  }
}

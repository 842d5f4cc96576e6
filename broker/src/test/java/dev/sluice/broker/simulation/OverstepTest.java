package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.MockEdge.withOrigin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Caps;
import dev.sluice.proto.wire.CatalogDigest;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.CatalogNews;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Version;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each frame that no honest edge sends gets it cut off. */
class OverstepTest extends StolenEdge {
  private static final Version LATE = Version.newBuilder().setCounter(99).setBroker(1).build();

  static Stream<Arguments> oversteps() {
    return Stream.of(
        deed(
            "asked for readings",
            t ->
                t.north.say(
                    Frame.newBuilder()
                        .setOpenFlow(
                            OpenFlow.newBuilder()
                                .setFlow(1)
                                .setOrigin(t.southOrigin.getId())
                                .setEpoch(t.southOrigin.getEpochs(0).getId())))),
        news(
            "CREATE",
            (t, entry) ->
                entry
                    .setStream("s")
                    .getCreateBuilder()
                    .setVersion(LATE)
                    .setSql("CREATE STREAM s (x TEXT)")),
        news(
            "DROP",
            (t, entry) ->
                entry.setStream("s").getDropBuilder().setVersion(LATE).setGeneration(LATE)),
        news(
            "forget",
            (t, entry) ->
                entry
                    .setBroker(t.ids.get("south"))
                    .getStandingBuilder()
                    .setVersion(LATE)
                    .setForgotten(true)),
        advert(
            "advertised another broker",
            (t, advert) ->
                advert.getStampBuilder().setBroker(t.ids.get("south")).setRun(Long.MAX_VALUE)),
        advert("advertised another broker", (t, advert) -> advert.getStampBuilder().setBroker(99)),
        advert("as another broker", (t, advert) -> advert.setName("south")),
        advert("as a backbone broker", (t, advert) -> advert.setEdge(false)),
        advert("a century ahead", (t, advert) -> advert.getStampBuilder().setRun(Long.MAX_VALUE)),
        advert(
            "an origin of another broker",
            (t, advert) -> withOrigin(advert, t.southOrigin.getId(), "s")),
        advert("a malformed origin", (t, advert) -> withOrigin(withOrigin(advert, 5, "s"), 5, "t")),
        advert(
            "a malformed origin",
            (t, advert) -> withOrigin(advert, 5, "s").getOriginsBuilder(0).setRevision(1)),
        advert(
            "a malformed origin",
            (t, advert) -> withOrigin(advert, 5, "s").getOriginsBuilder(0).clearEpochs()),
        advert(
            "too many links",
            (t, advert) ->
                Stream.generate(advert::addNeighboursBuilder)
                    .limit(65)
                    .forEach(each -> each.setBroker(1))),
        advert(
            "more than 20000 origins",
            (t, advert) -> {
              for (int id = 1; id <= 20_001; id++) {
                withOrigin(advert, id, "made up");
              }
            }),
        deed(
            "more than once a second",
            t -> {
              for (int i = 1; i < 200; i++) {
                t.north.send(Frame.newBuilder().setAdvert(t.north.advert().setLinksRevision(i)));
              }
            }),
        deed(
            "asked twice",
            t ->
                t.north.say(
                    Frame.newBuilder().setCatalogDigest(CatalogDigest.getDefaultInstance()))),
        deed(
            "forged a revocation",
            t ->
                t.north.say(
                    Frame.newBuilder().setRevocation(ByteString.copyFromUtf8("revoked 3")))),
        deed(
            "too large to pass on",
            t -> t.north.say(t.answerToLocate().setRefusal("x".repeat(15 << 20)))),
        deed(
            "answered for another broker",
            t -> t.north.say(t.answerToLocate().setFrom(t.ids.get("south")))),
        deed("with something else", t -> t.north.say(t.answerToLocate().setAgreed(true))),
        deed(
            "a position in an origin of another",
            t -> {
              Routed.Builder answer = t.answerToLocate();
              answer
                  .getPositionsBuilder()
                  .addEntriesBuilder()
                  .setOrigin(t.southOrigin.getId())
                  .setPosition(1000);
              t.north.say(answer);
            }),
        deed(
            "more than its link carries",
            t -> {
              t.north.send(Frame.newBuilder().setCaps(Caps.newBuilder().setBytesPerSecond(125)));
              t.fillShapedLink();
            }));
  }

  private static Arguments deed(String reason, Consumer<OverstepTest> deed) {
    return arguments(reason, named(reason, deed));
  }

  private static Arguments advert(String reason, BiConsumer<OverstepTest, Advert.Builder> lie) {
    return deed(
        reason,
        t -> {
          Advert.Builder advert = t.north.advert();
          lie.accept(t, advert);
          t.north.say(advert);
        });
  }

  private static Arguments news(
      String what, BiConsumer<OverstepTest, CatalogEntry.Builder> decide) {
    Consumer<OverstepTest> deed =
        t -> {
          CatalogNews.Builder news = CatalogNews.newBuilder();
          decide.accept(t, news.getEntryBuilder());
          t.north.say(Frame.newBuilder().setCatalogNews(news));
        };
    return arguments("tried to change the catalog", named(what, deed));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("oversteps")
  void anEdgeThatOverstepsIsCutOffAndReportedAndHarmsNobody(
      String reason, Consumer<OverstepTest> deed) {
    assertThat(north.join(hub).closed).isFalse();

    deed.accept(this);
    network.timeline.runFor(Duration.ofSeconds(1));

    assertCutOff(north, reason);
    assertUnharmed();
  }

  @Test
  void anEdgeAsksNoQuestionOfAnyKindInItsOwnNameOrAnothers() {
    for (FieldDescriptor kind : Routed.getDescriptor().getRealOneofs().get(0).getFields()) {
      for (long from : List.of(MockEdge.ID, ids.get("hq"))) {
        MockEdge asker = new MockEdge(network, stolen).join(hub);
        Routed.Builder question = Routed.newBuilder().setFrom(from).setTo(ids.get("south"));
        asker.say(question.setField(kind, Routed.getDefaultInstance().getField(kind)));
        assertThat(asker.refusal()).endsWith("asked a question, " + kind.getName());
        network.timeline.runFor(Duration.ofSeconds(2));
      }
    }
    assertUnharmed();
  }

  @Test
  void everyOtherKindOfFrameIsDenied() {
    Set<String> allowed =
        Set.of("refused", "ping", "mark", "caps", "slice", "flow_ended", "revocation_digest");
    for (FieldDescriptor kind : Frame.getDescriptor().getRealOneofs().get(0).getFields()) {
      if (!allowed.contains(kind.getName())) {
        MockEdge sender = new MockEdge(network, stolen).join(hub);
        sender.say(Frame.newBuilder().setField(kind, Frame.getDefaultInstance().getField(kind)));
        assertThat(sender.refusal()).as(kind.getName()).startsWith("'north' is an edge, and ");
        network.timeline.runFor(Duration.ofSeconds(2));
      }
    }
    assertUnharmed();
  }
}

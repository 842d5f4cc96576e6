package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.CatalogDigest;
import dev.sluice.proto.wire.Digest;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Routed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Holds an edge's certificate, and says on its link whatever a test has it say. */
final class MockEdge implements Transport.Listener {
  static final long ID = 4242;
  private static final long INSTANCE = 7;

  final List<Frame> heard = new ArrayList<>();
  final Hello.Builder hello;
  final Cable cable = new Cable(Duration.ofMillis(1), 1);
  Transport transport;
  boolean closed;

  private final Timeline timeline;
  private final Life life;
  private long revision;

  MockEdge(Simulation network, Identity.Broker certificate) {
    timeline = network.timeline;
    life = new Life(timeline, 0);
    life.certificate = certificate;
    hello = Protocol.hello().setBroker(ID).setName(certificate.name()).setInstance(INSTANCE);
  }

  /** Says Hello, and if it is let in, opens the link as an honest edge does. */
  MockEdge join(Machine broker) {
    broker.connect(
        life,
        cable,
        Effort.SMALL,
        opened -> {
          transport = opened;
          return this;
        },
        reason -> closed = true);
    timeline.runFor(Duration.ofMillis(10));
    say(Frame.newBuilder().setHello(hello));
    send(Frame.newBuilder().setDigest(Digest.getDefaultInstance()));
    send(Frame.newBuilder().setCatalogDigest(CatalogDigest.getDefaultInstance()));
    say(advert());
    return this;
  }

  /** Starts its next advert, which is as yet an honest one. */
  Advert.Builder advert() {
    Advert.Builder advert =
        Advert.newBuilder().setName(hello.getName()).setInstance(INSTANCE).setEdge(true);
    revision += 100_000;
    advert.getStampBuilder().setBroker(hello.getBroker()).setRun(1).setRevision(revision);
    return advert;
  }

  /** Adds an origin to the latest advert. */
  static Advert.Builder withOrigin(Advert.Builder advert, long id, String stream) {
    long revision = advert.getStamp().getRevision() - 99_999 + advert.getOriginsCount();
    advert
        .addOriginsBuilder()
        .setId(id)
        .setStream(stream)
        .setRevision(revision)
        .addEpochsBuilder()
        .setId(1);
    return advert;
  }

  /** Starts an answer to the latest question of a kind. */
  Routed.Builder answerTo(Routed.BodyCase kind) {
    Routed question =
        heard.stream()
            .map(Frame::getRouted)
            .filter(routed -> routed.getBodyCase() == kind)
            .reduce((earlier, later) -> later)
            .orElseThrow();
    return Routed.newBuilder()
        .setIsAnswer(true)
        .setFrom(hello.getBroker())
        .setTo(question.getFrom())
        .setQuestion(question.getQuestion());
  }

  void say(Advert.Builder advert) {
    say(Frame.newBuilder().setAdvert(advert));
  }

  void say(Routed.Builder routed) {
    say(Frame.newBuilder().setRouted(routed));
  }

  /** Sends a frame, and waits for what comes of it. */
  void say(Frame.Builder frame) {
    send(frame);
    timeline.runFor(Duration.ofMillis(200));
  }

  void send(Frame.Builder frame) {
    transport.send(Message.of(frame));
  }

  /** Returns why it was cut off, or nothing if it was not. */
  String refusal() {
    return heard.get(heard.size() - 1).getRefused().getReason();
  }

  @Override
  public void onMessage(Message message, int wireBytes) {
    heard.add(message.frame());
  }

  @Override
  public void onWritable() {}

  @Override
  public void onClosed(String reason) {
    closed = true;
  }
}

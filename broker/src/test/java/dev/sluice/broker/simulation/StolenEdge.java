package dev.sluice.broker.simulation;

import static dev.sluice.broker.simulation.MockEdge.withOrigin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.access.Identity;
import dev.sluice.proto.wire.Advert;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.Subscribe;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A mock with the certificate of the edge "north" is linked to "hub", beside the edge "south". */
abstract class StolenEdge {
  final Simulation network = new Simulation(1, Simulation.ROOMY);
  final Machine hq = network.backbone("hq");
  final Machine hub = network.backbone("hub");
  final Machine south = network.edge("south");
  final Identity.Broker stolen = network.authority.issue("north", false);
  final Cable trunk = network.link(hub, hq, 1);
  final Map<String, Long> ids = new HashMap<>();
  final MockEdge north = new MockEdge(network, stolen);
  Advert.Origin southOrigin;
  long lastQuestionToSouth;

  StolenEdge() {
    // An edge is never told these. The tests give it them, so that nothing rests on their secrecy.
    trunk.wiretap = (receiver, message) -> overhear(message.frame());
    network.link(south, hub, 1);
    network.sensor(south, "s").publish(5);
    network.converge();
    network.settle();
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  private void overhear(Frame frame) {
    Advert advert = frame.getAdvert();
    ids.put(advert.getName(), advert.getStamp().getBroker());
    advert.getOriginsList().stream()
        .filter(origin -> origin.getStream().equals("s") && advert.getName().equals("south"))
        .forEach(origin -> southOrigin = origin);
    if (frame.getRouted().hasLocate() && frame.getRouted().getTo() == ids.get("south")) {
      lastQuestionToSouth = frame.getRouted().getQuestion();
    }
  }

  void subscribe(String sql) {
    Client client = network.client(hq);
    var request = Subscribe.newBuilder().addQueries(sql);
    client.handle(client.session.subscribe(request.build()), event -> {});
    network.timeline.runFor(Duration.ofSeconds(1));
  }

  Routed.Builder answerToLocate() {
    subscribe("SELECT * FROM s");
    return north.answerTo(Routed.BodyCase.LOCATE);
  }

  void assertCutOff(MockEdge edge, String reason) {
    assertThat(edge.closed).isTrue();
    assertThat(edge.refusal()).startsWith("'north' is an edge, and ").contains(reason);
    assertThat(edge.heard).noneMatch(Frame::hasSlice);
    assertThat(events("edge_overstepped")).containsExactly("Cut off: " + edge.refusal());
  }

  void assertUnharmed() {
    Desk desk = new Desk(network, hq);
    assertThat(desk.query("SELECT @origin AS site FROM s").column("site"))
        .hasSize(5)
        .containsOnly("south");
    assertThat(desk.list("SHOW STREAMS")).contains("s|south|");
    assertThat(hq.status().getBrokersList())
        .extracting(Status.Broker::getName)
        .containsExactly("hq", "hub", "south");
  }

  List<String> events(String kind) {
    String sql = "SELECT message FROM _events WHERE event = '" + kind + "'";
    return new Desk(network, hq)
        .query(sql).column("message").stream().map(String::valueOf).toList();
  }

  /** Has the hub owe a credit for each of very many slices. */
  void fillShapedLink() {
    north.say(withOrigin(north.advert(), 5, "t"));
    subscribe("SELECT * FROM t");
    Routed.Builder heads = north.answerTo(Routed.BodyCase.LOCATE);
    heads.getPositionsBuilder().addEntriesBuilder().setOrigin(5).setEpoch(1);
    north.say(heads);
    network.timeline.runFor(Duration.ofSeconds(5));
    Frame.Builder slice = Frame.newBuilder();
    slice.getSliceBuilder().setFlow(1).setLength(1).setCredit(true);
    for (int i = 0; i < 110_000 && !north.closed; i++) {
      north.send(slice);
      if (i % 1000 == 0) {
        network.timeline.runFor(Duration.ofMillis(50));
      }
    }
  }
}

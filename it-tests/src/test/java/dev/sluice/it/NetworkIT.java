package dev.sluice.it;

import static dev.sluice.it.Site.counting;
import static dev.sluice.it.Site.range;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Status;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class NetworkIT extends OwnNetwork {
  private record Sample(int id, int temp, long noise) {
    String json() {
      return "{\"id\":%s,\"temp\":%s,\"noise\":%s}\n".formatted(id, temp, noise);
    }
  }

  @Test
  void onlyTheAnswerCrossesTwoHopsAndOnlyOnce() {
    Site hq = sandbox.broker("hq");
    Site relay = sandbox.broker("relay", hq.address());
    Site site = sandbox.broker("site", relay.address());
    hq.awaitBrokers(3);
    Random random = new Random(1);
    List<Sample> samples =
        IntStream.range(0, 20_000)
            .mapToObj(id -> new Sample(id, random.nextInt(100), random.nextLong()))
            .toList();
    List<Integer> warm = samples.stream().filter(s -> s.temp > 89).map(Sample::id).toList();
    List<Integer> hot = samples.stream().filter(s -> s.temp > 97).map(Sample::id).toList();

    Run warmRows = hq.subscribe("SELECT id FROM w WHERE temp > 89");
    Run hotRows = hq.subscribe("SELECT id FROM w WHERE temp > 97");
    site.publish("w", samples.stream().map(Sample::json).collect(joining()));

    assertThat(Run.numbers(warmRows.untilRows(warm.size()).out(), "id")).isEqualTo(warm);
    assertThat(Run.numbers(hotRows.untilRows(hot.size()).out(), "id")).isEqualTo(hot);

    JsonNode status = hq.sluice("status", "--json").exits(0).rows().get(0);
    assertThat(status.get("brokers").findValuesAsString("name"))
        .containsExactlyInAnyOrder("hq", "relay", "site");
    assertThat(status.get("flows")).hasSize(1);
    assertThat(status.at("/flows/0/subscribers").intValue()).isEqualTo(2);
    assertThat(status.at("/flows/0/readings_sent").intValue()).isEqualTo(warm.size());
    assertThat(status.at("/links/0/bytes_received").longValue())
        .as("less than the noise of the wanted readings alone")
        .isBetween(1L, (long) Long.BYTES * warm.size());
    assertThat(hq.sluice("status").exits(0).out()).contains("w@site", "relay -> hq", "temp > 89");

    assertThat(hq.sluice("explain", "SELECT id FROM w WHERE temp > 95").exits(0).out())
        .contains("by site -> relay -> hq", "relay -> hq: shares");
    JsonNode plan =
        hq.sluice("explain", "SELECT id FROM w WHERE temp < 5", "--json").exits(0).rows().get(0);
    assertThat(plan.findValuesAsString("action")).containsExactly("widen", "widen");

    assertThat(Run.numbers(hq.ask("SELECT id FROM w WHERE temp > 97").exits(0).out(), "id"))
        .isEqualTo(hot);
  }

  @Test
  void readingsTakeTheCheapestRouteAndGoRoundTheCycleWhenItBreaks() {
    Site hq = sandbox.broker("hq");
    Site relay = sandbox.broker("relay", hq.address());
    Site ship = sandbox.broker("ship", relay.address(), hq.address() + "?cost=10");
    hq.process().until(() -> hq.status().getLinksCount() == 2 && routeToShip(hq).equals("relay 2"));
    Run rows = hq.subscribe("SELECT n FROM log");

    ship.publish("log", counting(0, 1000));
    rows.untilRows(1000);
    assertThat(hq.status().getFlowsList()).extracting(Status.Flow::getFrom).containsOnly("relay");

    relay.process().kill();
    ship.publish("log", counting(1000, 2000));
    rows.untilRows(2000);
    assertThat(routeToShip(hq)).isEqualTo("ship 10");

    relay.start();
    hq.process().until(() -> routeToShip(hq).equals("relay 2"));
    ship.publish("log", counting(2000, 3000));
    rows.untilRows(3000).terminate().exits(0);
    assertThat(Run.numbers(rows.out(), "n")).isEqualTo(range(0, 3000));
  }

  @Test
  void anAnswerThatLacksASiteNamesItAndExits3() {
    Site hq = sandbox.broker("hq");
    Site ship = sandbox.broker("ship", hq.address());
    hq.publish("log", counting(0, 3));
    ship.publish("log", counting(3, 6));
    hq.awaitBrokers(2);
    assertThat(hq.ask("SELECT n FROM log").exits(0).rows()).hasSize(6);

    ship.process().terminate().exits(0);
    hq.awaitBrokers(1);

    Run answer = hq.ask("SELECT n FROM log").exits(3);
    assertThat(Run.numbers(answer.out(), "n")).containsAll(range(0, 3));
    assertThat(answer.err()).contains("ship", "incomplete");
  }

  private static String routeToShip(Site from) {
    return from.status().getBrokersList().stream()
        .filter(broker -> broker.getName().equals("ship"))
        .map(broker -> broker.getVia() + " " + broker.getCost())
        .collect(joining());
  }
}

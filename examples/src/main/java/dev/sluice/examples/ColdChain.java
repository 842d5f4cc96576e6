package dev.sluice.examples;

import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A depot takes 10,000 temperatures. Only the one that is out of range crosses its link. */
public final class ColdChain {
  /** What a fridge reports. */
  public record Temperature(String fridge, double celsius) {}

  private ColdChain() {}

  /** Takes the addresses of two linked brokers: headquarters' and the depot's. */
  public static void main(String[] args) throws InterruptedException {
    try (ThinPeer hq = ThinPeer.connect(args[0]);
        ThinPeer depot = ThinPeer.connect(args[1])) {
      BlockingQueue<Temperature> alerts = new LinkedBlockingQueue<>();
      hq.subscribe(
          "SELECT * FROM fridges WHERE celsius NOT BETWEEN 2 AND 8",
          Temperature.class,
          alerts::add);

      try (Publisher fridges = depot.publisher("fridges")) {
        for (int i = 0; i < 10_000; i++) {
          fridges.publish(new Temperature("fridge-" + i % 20, i == 7_777 ? 9.5 : 3 + i % 4));
        }
      }

      Temperature alert = alerts.take();
      System.out.println(alert.fridge() + " is at " + alert.celsius() + " degrees");
    }
  }
}

package dev.sluice.benchmarks.mqtt;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Devices with lasting sessions that all connect at once, as after a power cut, and subscribe. */
final class Crowd {
  private int subscribed;

  private Crowd() {}

  /** Returns the seconds until every one has its SUBACK. They then vanish. */
  static double secondsToConnect(int port, int devices) throws IOException {
    Crowd crowd = new Crowd();
    try (Clients clients = new Clients()) {
      long start = System.nanoTime();
      for (int i = 0; i < devices; i++) {
        crowd.new Device(clients, port, "device-" + i).subscribe("cmnd/device-" + i + "/#", 1);
      }
      while (crowd.subscribed < devices) {
        clients.poll();
      }
      return (System.nanoTime() - start) / 1e9;
    }
  }

  private final class Device extends Client {
    Device(Clients clients, int port, String id) throws IOException {
      super(clients.selector, port, id, false, 256);
    }

    @Override
    void onPacket(int type, ByteBuffer packet) {
      requireAccepted(type, packet);
      subscribed += type == SUBACK ? 1 : 0;
    }
  }
}

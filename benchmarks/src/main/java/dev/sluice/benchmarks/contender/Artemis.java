package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.Jvm;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.BridgeConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;

/**
 * Apache Artemis: one broker, or two and a core bridge that carries only what a filter wants.
 * Messages are durable and the bridge detects duplicates, to promise what Sluice does. A selector
 * cannot see into a body, so the temperature is also a property.
 */
public final class Artemis implements Contender {
  // One letter, since it crosses the link in every message.
  private static final String QUEUE = "r";

  // About one fsync of an SSD, which is how Artemis's installer tunes it. The default is 3.3 ms.
  private static final int JOURNAL_WAIT_NANOS = 200_000;

  private final Rig rig;
  private final Filter carried;
  private final int sitePort;
  private final int officePort;

  private Artemis(Rig rig, Filter carried, int sitePort, int officePort) {
    this.rig = rig;
    this.carried = carried;
    this.sitePort = sitePort;
    this.officePort = officePort;
  }

  /** Starts one broker. */
  public static Artemis alone(Rig rig) throws Exception {
    int port = serve(rig, "site");
    return new Artemis(rig, Filter.ALL, port, port);
  }

  /** Starts two brokers, with the bridge running through the meter. */
  public static Artemis bridged(Rig rig, Meter meter, Filter carried) throws Exception {
    int officePort = serve(rig, "office");
    int sitePort = serve(rig, "site", url(meter.relayTo(officePort)), carried.where());
    return new Artemis(rig, carried, sitePort, officePort);
  }

  private static int serve(Rig rig, String name, String... bridge) throws Exception {
    int port = Rig.freePort();
    String[] arguments =
        Stream.concat(Stream.of(rig.file(name).toString(), url(port)), Stream.of(bridge))
            .toArray(String[]::new);
    rig.serve(name, port, Jvm.running(Artemis.class.getName(), List.of("-Xmx1g"), arguments));
    return port;
  }

  /** Runs a broker: its folder, its URL and, for a bridge, the far URL and the filter. */
  public static void main(String[] args) throws Exception {
    QueueConfiguration queue = QueueConfiguration.of(QUEUE).setRoutingType(RoutingType.MULTICAST);
    Configuration config =
        new ConfigurationImpl()
            .setSecurityEnabled(false)
            .setJournalType(JournalType.NIO)
            .setJournalBufferTimeout_NIO(JOURNAL_WAIT_NANOS)
            .addAcceptorConfiguration("clients", args[1])
            .addQueueConfiguration(queue);
    config.setBrokerInstance(new File(args[0]));
    if (args.length > 2) {
      queue.setFilterString(args[3]);
      config.addConnectorConfiguration("far", args[2]);
      config
          .getBridgeConfigurations()
          .add(
              new BridgeConfiguration()
                  .setName("b")
                  .setQueueName(QUEUE)
                  .setFilterString(args[3])
                  .setStaticConnectors(List.of("far")));
    }
    ActiveMQServers.newActiveMQServer(config).start();
    Thread.currentThread().join();
  }

  @Override
  public void subscribe(List<Filter> filters, Ledger ledger) throws Exception {
    if (!filters.equals(List.of(carried))) {
      throw new IllegalArgumentException("the queue holds only " + carried.where());
    }
    ClientSession session = connect(officePort);
    session
        .createConsumer(QUEUE)
        .setMessageHandler(
            message -> {
              byte[] body = new byte[message.getBodySize()];
              message.getBodyBuffer().readBytes(body);
              ledger.enter(carried.id(), Payload.JSON.decode(body));
            });
    session.start();
  }

  @Override
  public Feed prepare(List<Sample> samples) throws Exception {
    ClientSession session = connect(sitePort);
    ClientProducer producer = session.createProducer(QUEUE);
    byte[][] bodies = Payload.JSON.encodeAll(samples);
    return new Feed() {
      @Override
      public void publish(int index) throws ActiveMQException {
        ClientMessage message = session.createMessage(true).writeBodyBufferBytes(bodies[index]);
        producer.send(message.putDoubleProperty("temperature", samples.get(index).temperature()));
      }

      @Override
      public void flush() throws ActiveMQException {
        session.commit();
      }
    };
  }

  private ClientSession connect(int port) throws Exception {
    ServerLocator locator = rig.own(ActiveMQClient.createServerLocator(url(port)));
    locator.setBlockOnDurableSend(false).setPreAcknowledge(true);
    return rig.own(rig.own(locator.createSessionFactory()).createSession());
  }

  private static String url(int port) {
    return "tcp://" + Rig.HOST + ":" + port;
  }
}

package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.Jvm;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Meter;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.io.File;
import java.util.List;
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
 * Two Apache Artemis brokers, and a core bridge that carries only what a filter wants from one to
 * the other. Messages are durable and the bridge detects duplicates, to promise what Sluice does. A
 * selector cannot see into a body, so the temperature is also a property.
 */
public final class Artemis implements Contender {
  // One letter, since it crosses the link in every message.
  private static final String QUEUE = "r";

  private final Rig rig;
  private final Filter bridged;
  private final int sitePort = Rig.freePort();
  private final int officePort = Rig.freePort();

  /** Starts both brokers, with the bridge running through the meter. */
  public Artemis(Rig rig, Meter meter, Filter bridged) throws Exception {
    this.rig = rig;
    this.bridged = bridged;
    String main = Artemis.class.getName();
    List<String> flags = List.of("-Xmx1g");
    rig.serve(
        "office", officePort, Jvm.running(main, flags, "" + rig.file("office"), url(officePort)));
    String bridge = url(meter.relayTo(officePort));
    rig.serve(
        "site",
        sitePort,
        Jvm.running(main, flags, "" + rig.file("site"), url(sitePort), bridge, bridged.where()));
  }

  /** Runs a broker: its folder, its URL and, for a bridge, the far URL and the filter. */
  public static void main(String[] args) throws Exception {
    QueueConfiguration queue = QueueConfiguration.of(QUEUE).setRoutingType(RoutingType.MULTICAST);
    Configuration config =
        new ConfigurationImpl()
            .setSecurityEnabled(false)
            .setJournalType(JournalType.NIO)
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
    if (!filters.equals(List.of(bridged))) {
      throw new IllegalArgumentException("the bridge carries only " + bridged.where());
    }
    ClientSession session = connect(officePort);
    session
        .createConsumer(QUEUE)
        .setMessageHandler(
            message -> {
              byte[] body = new byte[message.getBodySize()];
              message.getBodyBuffer().readBytes(body);
              ledger.enter(bridged.id(), Payload.JSON.decode(body));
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

package dev.sluice.broker.simulation;

import static java.util.stream.Collectors.toSet;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Layout;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.MemoryFile;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.log.Store;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.site.Gateway;
import dev.sluice.broker.site.Partition;
import dev.sluice.broker.site.PartitionLoop;
import dev.sluice.broker.site.Partitioning;
import dev.sluice.proto.Address;
import dev.sluice.proto.Effort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A site of several brokers, with the real gateways and partitions. In place of Kafka, each
 * partition has one store that only its latest taker can write, and a test moves it at will.
 */
final class SharedSite {
  private static final Duration LONGEST_WRITE = Duration.ofMillis(50);

  final List<Machine> machines = new ArrayList<>();
  private final Simulation network;
  private final Partitioning partitioning;
  private final List<Member> members = new ArrayList<>();
  private final List<MemoryStore> stores = new ArrayList<>();
  private final List<Holding> latest = new ArrayList<>();

  SharedSite(Simulation network, String name, int brokers, int partitions) {
    this.network = network;
    this.partitioning = new Partitioning(network.timeline.random.nextLong() | 1, partitions);
    for (int i = 0; i < brokers; i++) {
      members.add(new Member(name, i));
    }
    machines.forEach(Machine::start);
    for (int number = 0; number < partitions; number++) {
      stores.add(new MemoryStore());
      latest.add(null);
      move(number);
    }
  }

  /** Has any running broker take a partition over. Its former holder is not told. */
  void move(int number) {
    List<Member> running = members.stream().filter(member -> member.machine.isUp()).toList();
    if (!running.isEmpty()) {
      new Holding(network.timeline.anyOf(running), number);
    }
  }

  /** Has a partition's next write fail, whether or not it has been made. */
  void failNextWrite(int number) {
    latest.get(number).failsNext = true;
  }

  /** Gives a holder to each partition that has lost its own. */
  void adoptOrphans() {
    for (int number = 0; number < latest.size(); number++) {
      if (latest.get(number).isOver || !latest.get(number).life.isAlive()) {
        move(number);
      }
    }
  }

  private static Address addressOf(int member) {
    return new Address("member", member + 1);
  }

  private final class Member {
    final Machine machine;
    final Holding[] holdings = new Holding[partitioning.count()];
    private final int index;
    private final List<Cable> cables = new ArrayList<>();
    Gateway gateway;
    Life life;

    Member(String name, int index) {
      this.index = index;
      machine = new Machine(name, network.timeline, Simulation.ROOMY);
      machine.cores = this::start;
      machines.add(machine);
    }

    private Core start(Context context, Log local) {
      Life own = (Life) context.loop();
      life = own;
      gateway =
          new Gateway(
              partitioning,
              addressOf(index),
              context,
              Simulation.ROOMY,
              local,
              false,
              machine::newCore);
      gateway.join(() -> {});
      gateway.dialOnly(
          IntStream.range(0, index).mapToObj(SharedSite::addressOf).collect(toSet()),
          (host, port, accept, onFailed) ->
              machines
                  .get(port - 1)
                  .connect(own, cableTo(port - 1), Effort.SMALL, accept, onFailed));
      return gateway.core();
    }

    private Cable cableTo(int other) {
      while (cables.size() <= other) {
        cables.add(new Cable(Duration.ofNanos(network.timeline.anyNanosUpTo(LONGEST_WRITE)), 10));
        network.cables.add(cables.get(cables.size() - 1));
      }
      return cables.get(other);
    }
  }

  /** One broker's hold on one partition, and the store as that broker sees it. */
  private final class Holding implements Store {
    final Life life;
    boolean failsNext;
    boolean isOver;
    private final int number;
    private final Gateway gateway;
    private final PartitionLoop loop;
    private final MemoryStore store;
    private final Partition partition;

    Holding(Member member, int number) {
      this.number = number;
      this.life = member.life;
      this.gateway = member.gateway;
      this.loop = new PartitionLoop(life);
      this.store = stores.get(number);
      if (member.holdings[number] != null) {
        member.holdings[number].end();
      }
      member.holdings[number] = this;
      latest.set(number, this);
      try {
        write(List.of(Layout.brokerId(partitioning.brokerId(number))));
        Log log =
            StoredLog.open(
                new Disk(this, new MemoryFile(), Long.MAX_VALUE, Duration.ZERO),
                loop,
                life.thread(LONGEST_WRITE),
                life.pool(LONGEST_WRITE),
                network.timeline.random);
        partition = gateway.hold(number, loop, log);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void end() {
      if (!isOver) {
        isOver = true;
        loop.shut();
        life.execute(() -> gateway.release(number, partition, "a write has failed"));
      }
    }

    @Override
    public void write(List<Change> changes) throws IOException {
      boolean isFenced = isOver || latest.get(number) != this;
      if (!isFenced && (!failsNext || network.timeline.random.nextBoolean())) {
        store.write(changes);
      }
      if (isFenced || failsNext) {
        end();
        throw new IOException("fenced, or in doubt");
      }
    }

    @Override
    public byte[] get(byte[] key) throws IOException {
      return store.get(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
      store.scan(from, to, visitor);
    }

    @Override
    public void remove(byte[] from, byte[] to) throws IOException {
      store.remove(from, to);
    }

    @Override
    public void sync() {}
  }
}

package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.gather.Costs.Links;
import dev.sluice.broker.join.gather.Costs.Party;
import dev.sluice.broker.join.gather.Costs.Way;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.site.Exchange;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.proto.wire.JoinExchange;
import dev.sluice.proto.wire.JoinOutcome;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One try at bringing here the readings that may pair within an area: perhaps a trial, to measure
 * selectivity, then the cheapest way. If it fails, another starts from nothing, and costs only its
 * vectors, since no session sends a reading twice.
 */
final class Round {
  private static final int TRIAL_KEYS = 200;

  /** A trial costs about a kilobyte, so it is made after this much would be shipped unmeasured. */
  static final double BYTES_PER_TRIAL = 24_000;

  /** A trial is small, so it can afford to make false positives rare. */
  private static final int TRIAL_EXTRA_BITS = 4;

  /** The partner may be a long history, whose vector must not dwarf the round's own work. */
  private static final int MAX_STARTER_MULTIPLE = 16;

  /** One side of the round: whose readings, which, and the session that has them. */
  record End(Share share, Stretch stretch, Line line, int partners) {
    long broker() {
      return site().id();
    }

    Site site() {
      return share.origin().site();
    }

    JoinExchange.Party.Builder toWire() {
      return JoinExchange.Party.newBuilder()
          .setBroker(broker())
          .setSession(line.id)
          .setRange(stretch.range().toWire());
    }
  }

  private final Gatherer gatherer;
  private final Meeting meeting;
  private final Selectivity selectivity;
  final End driver;
  final End partner;

  Round(Gatherer gatherer, Meeting meeting, Selectivity selectivity, End driver, End partner) {
    this.gatherer = gatherer;
    this.meeting = meeting;
    this.selectivity = selectivity;
    this.driver = driver;
    this.partner = partner;
  }

  Costs costs() {
    long partnerRows = partner.stretch.rows();
    boolean partnerMayStart =
        partnerRows <= gatherer.limits.stepRows()
            && partnerRows <= MAX_STARTER_MULTIPLE * driver.stretch.rows();
    return new Costs(
        new Party(
            driver.stretch,
            selectivity.driverMatched(driver.stretch, partner.stretch),
            driver.partners,
            true,
            mayBeShown(driver)),
        new Party(
            partner.stretch,
            selectivity.partnerMatched(driver.stretch, partner.stretch),
            partner.partners,
            partnerMayStart,
            mayBeShown(partner)),
        links(Route::cost),
        gatherer.options.vectors());
  }

  /** Any vector lets its receiver test for keys, so an edge gets none of another site's unasked. */
  private boolean mayBeShown(End end) {
    return !end.site().isEdge()
        || driver.site() == partner.site()
        || gatherer.options.vectorsToEdges();
  }

  /** Returns whether either site may be sent a vector. */
  boolean mayUseVectors() {
    return mayBeShown(driver) || mayBeShown(partner);
  }

  /** Returns whether either site could conduct an exchange, which an edge cannot. */
  boolean isAmongBackbone() {
    return !driver.site().isEdge() && !partner.site().isEdge();
  }

  /** Measures the three routes. One that has just vanished counts as a single link. */
  Links links(Function<Route, Number> measure) {
    Topology topology = gatherer.services.topology();
    return new Links(
        topology.route(driver.broker()).map(measure).orElse(1).doubleValue(),
        topology.route(partner.broker()).map(measure).orElse(1).doubleValue(),
        topology.route(driver.broker(), partner.broker()).map(measure).orElse(1).doubleValue());
  }

  Way choose() {
    return costs().cheapest(gatherer.options.method(), isAmongBackbone() && meeting.mayGoDirect());
  }

  /** Measures selectivity on a sample of one side's keys, and tells whether both sites answered. */
  void trial(Consumer<Boolean> done) {
    boolean driverStarts = mayBeShown(partner);
    End starter = driverStarts ? driver : partner;
    End other = driverStarts ? partner : driver;
    if (!mayUseVectors()) {
      gatherer.services.context().loop().execute(() -> done.accept(true));
      return;
    }
    Party strangers = new Party(other.stretch, 0, 1, false, true);
    int bits = Costs.tuned(starter.stretch, (double) starter.stretch.rows(), strangers, 1).bits();
    int oneIn = (int) Math.max(1, starter.stretch.keys() / TRIAL_KEYS);
    JoinExchange.Builder plan = plan(starter, other, bits + TRIAL_EXTRA_BITS).setTrialOneIn(oneIn);
    Exchange.conduct(
        gatherer.asker,
        plan.build(),
        outcome -> {
          if (isSound(outcome)) {
            measure(driverStarts, outcome, oneIn);
          }
          done.accept(!outcome.hasBrokenBy());
        });
  }

  /** Gathers in one way, and tells {@code done} whether all is here. */
  void run(Way way, Consumer<Boolean> done) {
    Consumer<Boolean> half = whenBoth(done);
    if (way.method() == Method.TRADITIONAL) {
      driver.share.ship(driver.stretch.range(), half);
      partner.share.ship(partner.stretch.range(), half);
      return;
    }
    End starter = way.driverStarts() ? driver : partner;
    End other = way.driverStarts() ? partner : driver;
    JoinExchange.Builder plan = plan(starter, other, way.outBits());
    if (way.backBits() != Way.NO_VECTOR) {
      plan.getBackBuilder().setBits(way.backBits());
    }
    conduct(
        way.method(),
        starter,
        plan.build(),
        outcome -> {
          if (!isSound(outcome)) {
            done.accept(false);
            return;
          }
          measure(way.driverStarts(), outcome, 1);
          other.line.receive(outcome.getOtherQueued(), half);
          if (outcome.getStarterSelected()) {
            starter.line.receive(outcome.getStarterQueued(), half);
          } else {
            starter.share.ship(starter.stretch.range(), half);
          }
        });
  }

  private static JoinExchange.Builder plan(End starter, End other, int bits) {
    JoinExchange.Builder plan = JoinExchange.newBuilder();
    plan.setStarter(starter.toWire()).setOther(other.toWire()).getOutBuilder().setBits(bits);
    return plan;
  }

  private void conduct(Method method, End starter, JoinExchange plan, Consumer<JoinOutcome> done) {
    if (method == Method.PARENT) {
      Exchange.conduct(gatherer.asker, plan, done);
      return;
    }
    starter.line.ask(
        JoinAsk.newBuilder().setConduct(plan),
        answer -> {
          JoinOutcome outcome = answer.body().getOutcome();
          if (outcome.hasBrokenBy() && outcome.getBrokenBy() == 0) {
            meeting.onDirectFailed();
          }
          done.accept(outcome);
        },
        () -> done.accept(JoinOutcome.newBuilder().setBrokenBy(0).build()));
  }

  private boolean isSound(JoinOutcome outcome) {
    for (End end : new End[] {driver, partner}) {
      if (outcome.getBrokenBy() == end.line.id) {
        end.line.end();
      }
    }
    return !outcome.hasBrokenBy();
  }

  private void measure(boolean driverStarted, JoinOutcome outcome, int oneIn) {
    Stretch starter = (driverStarted ? driver : partner).stretch;
    double started = outcome.getProbed().getHitShare() * (double) starter.rows();
    double found = outcome.getProbed().getRows() * (double) oneIn;
    selectivity.add(
        driver.stretch,
        partner.stretch,
        driverStarted ? started : found,
        driverStarted ? found : started);
  }

  /** Returns what, once told twice, tells {@code done} whether both were true. */
  private static Consumer<Boolean> whenBoth(Consumer<Boolean> done) {
    return new Consumer<>() {
      private int told;
      private boolean both = true;

      @Override
      public void accept(Boolean one) {
        both &= one;
        if (++told == 2) {
          done.accept(both);
        }
      }
    };
  }
}

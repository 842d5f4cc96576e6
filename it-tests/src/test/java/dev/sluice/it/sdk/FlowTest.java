package dev.sluice.it.sdk;

import static dev.sluice.it.sdk.Sites.STORED;
import static dev.sluice.it.sdk.Sites.publish;
import static dev.sluice.it.sdk.Sites.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.sluice.client.QueryException;
import dev.sluice.readings.Reading;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.opentest4j.TestAbortedException;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.testng.SkipException;

class FlowTest extends WithBroker {
  private static final int TCK_READINGS = 10_000;

  private static final class Probe implements Flow.Subscriber<Reading> {
    final Numbers numbers = new Numbers();
    final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    final CompletableFuture<Throwable> error = new CompletableFuture<>();

    Probe(Flow.Publisher<Reading> publisher) {
      publisher.subscribe(this);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription.complete(given);
    }

    @Override
    public void onNext(Reading reading) {
      numbers.accept(reading);
    }

    @Override
    public void onError(Throwable thrown) {
      error.complete(thrown);
    }

    @Override
    public void onComplete() {
      error.complete(null);
    }
  }

  @Test
  void aStalledSubscriberHoldsUpNobodyAndLosesNothingEvenOverARestart() throws Exception {
    int count = 1_000_000;
    Probe stalled = new Probe(peer.flow(ALL));
    stalled.subscription.get().request(3);
    Numbers live = new Numbers();
    peer.subscribe(ALL, live);

    publish(peer, "s", 0, count);
    assertThat(live.await(count)).hasSize(count);
    assertThat(stalled.numbers.await(3)).isEqualTo(range(0, 3));
    assertThat(peer.status().getSubscribers(0).getLagReadings()).isPositive();

    sites.stop("site");
    sites.start("site");
    stalled.subscription.get().request(Long.MAX_VALUE);
    assertThat(stalled.numbers.await(count).equals(range(0, count))).isTrue();
  }

  @Test
  void aRefusedQueryAndThePeersEndComeAsErrors() throws Exception {
    Probe open = new Probe(peer.flow(ALL));
    open.subscription.get();

    assertThat(new Probe(peer.flow("SELECT")).error.get()).isInstanceOf(QueryException.class);
    peer.close();
    assertThat(open.error.get()).hasMessage("the peer is closed");
    assertThat(new Probe(peer.flow(ALL)).error.get()).hasMessage("the peer is closed");
  }

  /** The kit is written for TestNG, so its checks are called by name. */
  @TestFactory
  Stream<DynamicTest> obeysTheReactiveStreamsRules() {
    publish(peer, "s", 0, TCK_READINGS);
    FlowPublisherVerification<Reading> kit =
        new FlowPublisherVerification<>(new TestEnvironment(5000, 30, 30), 100) {
          @Override
          public Flow.Publisher<Reading> createFlowPublisher(long elements) {
            return peer.flow(ALL + " WHERE n < " + elements, STORED);
          }

          @Override
          public Flow.Publisher<Reading> createFailedFlowPublisher() {
            return peer.flow("not a query");
          }

          @Override
          public long maxElementsFromPublisher() {
            return TCK_READINGS;
          }
        };
    return Arrays.stream(kit.getClass().getMethods())
        .filter(method -> method.getName().matches("(required|optional|stochastic)_.*"))
        .sorted(Comparator.comparing(Method::getName))
        .map(method -> dynamicTest(method.getName(), () -> check(kit, method)));
  }

  private static void check(FlowPublisherVerification<Reading> kit, Method rule) throws Throwable {
    kit.setUp();
    try {
      rule.invoke(kit);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof SkipException skip
          ? new TestAbortedException(skip.getMessage())
          : e.getCause();
    }
  }
}

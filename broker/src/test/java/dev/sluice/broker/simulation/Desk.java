package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.session.Event;
import dev.sluice.client.session.Outbox;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Execute;
import dev.sluice.proto.wire.Executed;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** An operator at one broker, each of whose commands runs the network until it is answered. */
final class Desk {
  /** All that a subscription has been given. */
  static final class Tap {
    final List<Reading> rows = new ArrayList<>();
    final List<String> notices = new ArrayList<>();
    boolean incomplete;
    boolean ended;
    Failure failure;

    List<Object> column(String field) {
      return rows.stream().map(row -> row.get(field)).toList();
    }

    private void take(Event event) {
      if (event instanceof Event.Rows delivered) {
        for (int i = 0; i < delivered.size(); i++) {
          rows.add(delivered.reading(i));
        }
        delivered.dealt(delivered.size());
      } else if (event instanceof Event.Noticed noticed) {
        notices.add(noticed.notice().getText());
        incomplete |= noticed.notice().getIncomplete();
      } else if (event instanceof Event.Ended end) {
        ended = true;
        failure = end.failure().orElse(null);
      }
    }
  }

  final Client client;
  private final Timeline timeline;

  Desk(Simulation network, String broker) {
    this(network, network.at(broker));
  }

  Desk(Simulation network, Machine broker) {
    this(network, network.client(broker));
  }

  Desk(Simulation network, Client client) {
    this.timeline = network.timeline;
    this.client = client;
  }

  Request.Builder statement(String sql) {
    return Request.newBuilder()
        .setExecute(Execute.newBuilder().setSql(sql).setId(timeline.random.nextLong()));
  }

  Reply ask(Request.Builder request) {
    return await(client.session.ask(request.build()));
  }

  Executed run(Request.Builder request) {
    Reply reply = ask(request);
    assertThat(reply.hasExecuted()).as("%s", reply).isTrue();
    return reply.getExecuted();
  }

  Executed sql(String sql) {
    return run(statement(sql));
  }

  /** Returns a listing's rows, with bars between their cells. */
  List<String> list(String sql) {
    return sql(sql).getRowsList().stream()
        .map(row -> String.join("|", row.getCellsList()))
        .toList();
  }

  String refusalOf(String sql) {
    Failure failure = ask(statement(sql)).getFailure();
    assertThat(failure.getBadRequest()).isTrue();
    return failure.getReason();
  }

  /** Publishes one batch through a new publisher, and returns that once it has been answered. */
  Outbox publish(String stream, Reading... readings) {
    Outbox outbox = client.session.publisher(stream);
    outbox.add(Batch.of(List.of(readings)));
    await(outbox.flush());
    return outbox;
  }

  /** Subscribes from now on, and returns once that is in force or refused. */
  Tap watch(String sql) {
    Tap tap = new Tap();
    tap.failure = await(open(Subscribe.newBuilder().addQueries(sql), tap).inForce()).orElse(null);
    return tap;
  }

  /** Runs a one-time query over all that is stored. */
  Tap query(String... sql) {
    Subscribe.Builder request = Subscribe.newBuilder().addAllQueries(List.of(sql));
    request.getFromBuilder().setKind(Bound.Kind.START);
    request.getToBuilder().setKind(Bound.Kind.NOW);
    Tap tap = new Tap();
    open(request, tap);
    await(() -> tap.ended);
    return tap;
  }

  private Subscriber open(Subscribe.Builder request, Tap tap) {
    Subscriber subscriber = client.session.subscribe(request.build());
    client.handle(subscriber, tap::take);
    return subscriber;
  }

  <T> T await(CompletableFuture<T> answer) {
    await(answer::isDone);
    return answer.join();
  }

  private void await(BooleanSupplier done) {
    assertThat(timeline.runUntil(done, Duration.ofMinutes(5))).as("ANSWERED").isTrue();
  }
}

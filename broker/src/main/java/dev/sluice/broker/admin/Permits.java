package dev.sluice.broker.admin;

import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.access.Principal;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.query.Statement;
import java.util.Optional;

/** The grant that each statement takes. One that is not named here is for administrators. */
final class Permits {
  private Permits() {}

  /** Returns why a client may not run a statement, if it may not. */
  static Optional<String> denial(Principal client, Statement statement) {
    if (statement instanceof Statement.Create create && create.definition().kafkaTopic() != null) {
      // The site's brokers may be able to read topics that this client may not.
      return client.refusalOf("read Kafka's topics");
    } else if (statement instanceof Statement.Create create) {
      return client.refusal(Action.ADMINISTER, Source.named(create.definition().stream()));
    } else if (statement instanceof Statement.Drop drop) {
      return client.refusal(Action.ADMINISTER, Source.named(drop.stream()));
    } else if (statement instanceof Statement.Describe describe) {
      Source source = Source.named(describe.stream());
      return client.may(Action.ADMINISTER, source)
          ? Optional.empty()
          : client.refusal(Action.SUBSCRIBE, source);
    } else if (statement instanceof Statement.ShowStreams
        || statement instanceof Statement.ShowSubscriptions) {
      // Each lists only what the client may see.
      return Optional.empty();
    }
    return client.refusalOf("see the whole network");
  }
}

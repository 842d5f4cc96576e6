package dev.sluice.client;

import dev.sluice.proto.Replies;
import dev.sluice.proto.wire.Executed;
import dev.sluice.readings.Reading;
import java.util.List;

/**
 * How a statement, a forget or a cancel went.
 *
 * @param summary what was done; empty for a statement that only asks
 * @param rows what SHOW or DESCRIBE lists; each field is text, or null
 * @param notices what else the operator should know
 * @param incomplete whether the rows lack something, as when a broker is out of reach
 */
public record Result(String summary, List<Reading> rows, List<String> notices, boolean incomplete) {
  static Result of(Executed executed) {
    return new Result(
        executed.getSummary(),
        Replies.rows(executed),
        List.copyOf(executed.getNoticesList()),
        executed.getIncomplete());
  }
}

package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.topic.TopicFilter;
import org.antlr.v4.runtime.Token;

/** Reads what a query or statement names: in single quotes a topic filter, and else a stream. */
final class SourceReader {
  /** Each level is a dimension of a box. */
  private static final int MAX_LEVELS = 128;

  private SourceReader() {}

  static Source read(Token token) {
    String text = Scope.name(token);
    if (text.isEmpty()) {
      throw new QueryException(token, "a name or a topic filter cannot be empty");
    } else if (token.getType() == SqlParser.TEXT) {
      return filter(token, text);
    }
    // No stream may pass for a filter in the catalog.
    return text.startsWith(Source.FILTER_PREFIX)
        ? filter(token, text.substring(Source.FILTER_PREFIX.length()))
        : Source.of(text);
  }

  private static Source filter(Token token, String text) {
    String fault = TopicFilter.fault(text).orElse(null);
    if (fault != null) {
      throw new QueryException(token, fault);
    }
    TopicFilter filter = TopicFilter.of(text);
    if (filter.levels().size() > MAX_LEVELS) {
      throw new QueryException(
          token, shown(token.getText()) + " has more than " + MAX_LEVELS + " levels");
    }
    return Source.of(filter);
  }
}

package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.SourceContext;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a topic filter from a stream's name, since both may stand in single quotes. The first rule
 * that applies decides:
 *
 * <ol>
 *   <li>{@code $mqtt/} and a filter, in any quotes, is that filter;
 *   <li>whatever is not in single quotes is a stream;
 *   <li>what the query asks for a topic or a payload is a filter;
 *   <li>the name of a stream that exists is that stream, unless it is a filter with a wildcard;
 *   <li>text with {@code /}, {@code +} or {@code #} is a filter, and any other a stream.
 * </ol>
 *
 * @param streams those that exist, or at least all that {@link Source#mayPassForFilter}
 */
record SourceReader(TokenStream tokens, Set<String> streams) {
  /** Each level is a dimension of a box. */
  private static final int MAX_LEVELS = 128;

  private static final Set<String> OF_MESSAGES = Set.of("@topic", "@payload", "@raw");

  static boolean looksLikeFilter(String text) {
    return text.chars().anyMatch(c -> c == '/' || c == '+' || c == '#');
  }

  /** Reads a statement's target, or the one source of a query. */
  Source read(Token token) {
    return read(token, null);
  }

  /** Reads one side of a join. */
  Source readSide(SourceContext side) {
    return read(side.start, Scope.name(side.stop));
  }

  private Source read(Token token, @Nullable String alias) {
    String text = Scope.name(token);
    if (text.isEmpty()) {
      throw new QueryException(token, "a stream's name cannot be empty");
    } else if (text.startsWith(Source.FILTER_PREFIX)) {
      return filter(token, text.substring(Source.FILTER_PREFIX.length()));
    }
    boolean isFilter =
        token.getType() == SqlParser.TEXT
            && ((looksLikeFilter(text)
                    && !(Source.mayPassForFilter(text) && streams.contains(text)))
                || isAskedForMessages(alias));
    return isFilter ? filter(token, text) : Source.of(text);
  }

  private boolean isAskedForMessages(@Nullable String alias) {
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.getType() == SqlParser.META
          && OF_MESSAGES.contains(token.getText().toLowerCase(Locale.ROOT))
          && (alias == null || (i >= 2 && alias.equalsIgnoreCase(Scope.name(tokens.get(i - 2)))))) {
        return true;
      }
    }
    return false;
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

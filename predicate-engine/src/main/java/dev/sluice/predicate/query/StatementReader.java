package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.CheckedContext;
import dev.sluice.predicate.grammar.SqlParser.CreateContext;
import dev.sluice.predicate.grammar.SqlParser.SettingContext;
import dev.sluice.predicate.grammar.SqlParser.StatementContext;
import dev.sluice.predicate.query.BoundedParser.Limits;
import dev.sluice.predicate.scalar.Type;
import dev.sluice.readings.Envelope;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.WritableToken;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** Turns the text of a statement into a {@link Statement}. */
final class StatementReader {
  /** The longest statement, as typed and in its canonical form. */
  private static final int MAX_CHARS = 65_536;

  private static final Limits LIMITS = new Limits(MAX_CHARS, MAX_CHARS, Limits.QUERY.depth());
  private static final List<String> SETTINGS =
      List.of("time", "zone", "time_format", "retention", "when_full", "kafka_topic", "kafka_site");
  private static final Pattern KAFKA_TOPIC = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}");
  private static final Map<String, Integer> WORDS =
      IntStream.rangeClosed(SqlParser.CREATE, SqlParser.WITH)
          .boxed()
          .collect(Collectors.toMap(SqlParser.VOCABULARY::getSymbolicName, type -> type));

  private StatementReader() {}

  static Statement statement(String sql) {
    BoundedParser parser = parser(sql);
    StatementContext text = parser.statement();

    if (text.create() != null) {
      return create(text.create());
    } else if (text.DROP() != null) {
      return new Statement.Drop(
          SourceReader.read(text.target().start).name(), text.EXISTS() != null);
    } else if (text.DESCRIBE() != null) {
      return new Statement.Describe(SourceReader.read(text.target().start).name());
    } else if (text.LINKS() != null) {
      return new Statement.ShowLinks();
    } else if (text.FLOWS() != null) {
      return new Statement.ShowFlows();
    }
    return text.STREAMS() != null ? new Statement.ShowStreams() : new Statement.ShowSubscriptions();
  }

  private static BoundedParser parser(String sql) {
    if (sql.length() > MAX_CHARS) {
      throw tooLong();
    }
    BoundedParser parser = new BoundedParser(sql, LIMITS);
    CommonTokenStream tokens = (CommonTokenStream) parser.getTokenStream();
    tokens.fill();
    if (tokens.get(0).getType() == SqlParser.SELECT) {
      throw new QueryException(tokens.get(0), "a SELECT is subscribed to; use sluice sub");
    }
    for (Token token : tokens.getTokens()) {
      Integer word = WORDS.get(token.getText().toUpperCase(Locale.ROOT));
      if (word != null) {
        ((WritableToken) token).setType(word);
      }
    }
    return parser;
  }

  private static QueryException tooLong() {
    return new QueryException(1, 1, "a statement has at most " + MAX_CHARS + " characters");
  }

  /** Returns the path to one value that a text spells, if it spells one. */
  static @Nullable Path pathOrNull(String text) {
    try {
      BoundedParser parser = new BoundedParser(text, LIMITS);
      Path path = new Scope(name -> false).path(parser.path());
      return isAtEnd(parser)
              && path.meta() == null
              && !(Envelope.has(path.field()) && !path.field().equals(Envelope.PAYLOAD))
              && path.lastWildcard() < 0
          ? path
          : null;
    } catch (QueryException notOne) {
      return null;
    }
  }

  private static boolean isAtEnd(BoundedParser parser) {
    return parser.getCurrentToken().getType() == Token.EOF;
  }

  private static Statement create(CreateContext text) {
    if (text.REPLACE() != null && text.IF() != null) {
      throw new QueryException(
          text.IF().getSymbol(), "write OR REPLACE or IF NOT EXISTS, not both");
    }
    List<Definition.Field> fields = fields(text.checked());
    Map<String, Token> settings = settings(text.setting());
    Token time = settings.get("time");
    Token zone = settings.get("zone");
    Token format = settings.get("time_format");
    Token retention = settings.get("retention");
    Token whenFull = settings.get("when_full");
    Token kafkaTopic = settings.get("kafka_topic");
    Token kafkaSite = settings.get("kafka_site");
    if (kafkaTopic != null && (retention != null || whenFull != null || !fields.isEmpty())) {
      throw new QueryException(
          kafkaTopic,
          "Kafka decides what its topic takes and keeps, so leave out types, retention and when_full");
    } else if (kafkaSite != null && kafkaTopic == null) {
      throw new QueryException(kafkaSite, "kafka_site needs kafka_topic = 'TOPIC'");
    }
    Token aboutTimes = zone != null ? zone : format;
    if (aboutTimes != null
        && time == null
        && fields.stream().noneMatch(field -> field.type() == Type.TIMESTAMP)) {
      throw new QueryException(aboutTimes, "zone and time_format need time = 'FIELD'");
    }
    Definition definition =
        new Definition(
            SourceReader.read(text.target().start).name(),
            fields,
            time == null ? null : Scope.name(time),
            zone == null ? ZoneOffset.UTC : zone(zone),
            format == null ? null : Scope.name(format),
            retention == null ? null : retention(retention),
            whenFull != null && refuses(whenFull),
            kafkaTopic == null ? null : kafkaTopic(kafkaTopic),
            kafkaSite == null ? null : Scope.name(kafkaSite));
    if (definition.sql().length() > MAX_CHARS) {
      throw tooLong();
    }
    Statement.IfDefined otherwise =
        text.IF() != null ? Statement.IfDefined.KEEP : Statement.IfDefined.FAIL;
    return new Statement.Create(
        definition, text.REPLACE() != null ? Statement.IfDefined.REPLACE : otherwise);
  }

  private static String kafkaTopic(Token value) {
    String topic = Scope.name(value);
    if (!KAFKA_TOPIC.matcher(topic).matches()) {
      throw new QueryException(
          value, "a topic of Kafka's has up to 249 letters, digits, dots, hyphens or underscores");
    }
    return topic;
  }

  private static List<Definition.Field> fields(List<CheckedContext> texts) {
    List<Definition.Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (CheckedContext text : texts) {
      String name = Scope.name(text.start);
      String typeName =
          text.type().children.stream().map(ParseTree::getText).collect(Collectors.joining(" "));
      Type type = Type.named(typeName);
      if (type == null) {
        throw new QueryException(
            text.type().start,
            "there is no type %s; use TEXT, NUMBER, INTEGER, BOOLEAN or TIMESTAMP"
                .formatted(shown(typeName)));
      } else if (!names.add(name)) {
        throw new QueryException(text.start, "'" + shown(name) + "' is listed twice");
      }
      fields.add(new Definition.Field(name, type, text.NOT() != null));
    }
    return List.copyOf(fields);
  }

  private static Map<String, Token> settings(List<SettingContext> texts) {
    Map<String, Token> values = new HashMap<>();
    for (SettingContext text : texts) {
      String name = Scope.name(text.start).toLowerCase(Locale.ROOT);
      if (!SETTINGS.contains(name)) {
        throw new QueryException(
            text.start,
            "there is no setting '%s'; use %s".formatted(shown(name), String.join(", ", SETTINGS)));
      } else if (values.put(name, text.stop) != null) {
        throw new QueryException(text.start, name + " is set twice");
      } else if (Scope.name(text.stop).isBlank()) {
        throw new QueryException(text.stop, name + " cannot be empty");
      }
    }
    return values;
  }

  private static ZoneId zone(Token value) {
    try {
      return ZoneId.of(Scope.name(value)).normalized();
    } catch (DateTimeException e) {
      throw new QueryException(
          value,
          "there is no zone " + shown(value.getText()) + "; write 'Europe/Oslo' or '+01:00'");
    }
  }

  private static @Nullable Duration retention(Token value) {
    String text = Scope.name(value);
    if (text.equalsIgnoreCase("forever")) {
      return null;
    } else if (!text.matches(" *[-\\d.]+ +\\p{Alpha}+ *")) {
      throw new QueryException(
          value, "retention is a number and a unit, such as '30 days', or 'forever'");
    }
    long nanos;
    try {
      nanos = Durations.nanos(new BoundedParser(text, LIMITS).duration());
    } catch (QueryException e) {
      throw QueryException.inside(value, e.column() - 1, e.reason());
    }
    if (nanos < Duration.ofSeconds(1).toNanos()) {
      throw new QueryException(value, "retention is at least '1 second'");
    }
    return Duration.ofNanos(nanos);
  }

  private static boolean refuses(Token value) {
    return switch (Scope.name(value).toLowerCase(Locale.ROOT)) {
      case "refuse" -> true;
      case "drop_oldest" -> false;
      default -> throw new QueryException(value, "when_full is 'refuse' or 'drop_oldest'");
    };
  }
}

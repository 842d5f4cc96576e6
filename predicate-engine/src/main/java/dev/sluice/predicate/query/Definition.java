package dev.sluice.predicate.query;

import dev.sluice.predicate.scalar.Type;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What {@code CREATE STREAM} says of a stream.
 *
 * @param stream its {@link Source#name}
 * @param fields those whose types are checked; readings may have others too
 * @param time the field, or the path, that gives readings their {@code @time}
 * @param zone holds for times that name none
 * @param timeFormat a pattern or a unit; with none, the usual layouts are understood
 * @param retention how long after their arrival readings expire; with none, never
 * @param refusesWhenFull whether publishes are refused at the disk budget, so that no reading goes
 * @param kafkaTopic an existing topic of Kafka's, whose records are its readings
 * @param kafkaSite the site that reads that topic; with none, every site over Kafka does
 */
public record Definition(
    String stream,
    List<Field> fields,
    @Nullable String time,
    ZoneId zone,
    @Nullable String timeFormat,
    @Nullable Duration retention,
    boolean refusesWhenFull,
    @Nullable String kafkaTopic,
    @Nullable String kafkaSite) {

  /** A checked field. Unless it is required, it may be absent or null. */
  public record Field(String name, Type type, boolean required) {
    /** Returns its type as SQL. */
    public String typeSql() {
      return type + (required ? " NOT NULL" : "");
    }
  }

  /** Returns where a reading's time is looked for, in turn: a field of that name, then a path. */
  public List<Path> timePaths() {
    if (time == null) {
      return List.of();
    }
    Path whole = Path.of(time);
    Path inner = StatementReader.pathOrNull(time);
    return inner == null || inner.equals(whole) ? List.of(whole) : List.of(whole, inner);
  }

  /** Returns whether a site over Kafka is to read the stream from a topic. */
  public boolean isReadFromKafkaAt(String site) {
    return kafkaTopic != null && (kafkaSite == null || kafkaSite.equals(site));
  }

  /** Returns a canonical statement, which parses back to an equal definition. */
  public String sql() {
    StringJoiner checked = new StringJoiner(", ", " (", ")").setEmptyValue("");
    fields.forEach(field -> checked.add(Quoting.name(field.name()) + " " + field.typeSql()));
    StringJoiner options = new StringJoiner(", ", " WITH (", ")").setEmptyValue("");
    if (time != null) {
      options.add("time = " + Quoting.text(time));
    }
    if (!zone.equals(ZoneOffset.UTC)) {
      options.add("zone = " + Quoting.text(zone.getId()));
    }
    if (timeFormat != null) {
      options.add("time_format = " + Quoting.text(timeFormat));
    }
    if (retention != null) {
      options.add(
          "retention = '" + Durations.sql(retention.toNanos()).toLowerCase(Locale.ROOT) + "'");
    }
    if (refusesWhenFull) {
      options.add("when_full = 'refuse'");
    }
    if (kafkaTopic != null) {
      options.add("kafka_topic = " + Quoting.text(kafkaTopic));
    }
    if (kafkaSite != null) {
      options.add("kafka_site = " + Quoting.text(kafkaSite));
    }
    return "CREATE STREAM " + Source.named(stream).sql() + checked + options;
  }
}

package dev.sluice.broker.reach;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Text;
import dev.sluice.broker.mqtt.socket.FromServer;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.topic.Percent;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code $site/<name or +>/<filter>}.
 *
 * @param site null for every site
 */
record SiteFilter(@Nullable String site, TopicFilter topics) {
  static final String PREFIX = "$site/";

  private static final String OUTPUTS =
      "@origin, @topic, @raw, @mqtt_qos, @mqtt_retain, @mqtt_properties, @mqtt_expiry";

  /**
   * Reads a filter that starts with the prefix.
   *
   * @throws IllegalArgumentException with the cause, if it is of another form
   */
  static SiteFilter of(String filter) {
    String[] parts = filter.substring(PREFIX.length()).split("/", 2);
    if (TopicFilter.of(filter).levels().get(1).equals(TopicFilter.ANY_LEVELS)) {
      return new SiteFilter(null, TopicFilter.ALL);
    } else if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
      throw new IllegalArgumentException(
          "expected $site/<name or +>/<filter>, as in $site/+/tele/#");
    }
    String site = parts[0].equals(TopicFilter.ONE_LEVEL) ? null : Percent.decode(parts[0]);
    return new SiteFilter(site, TopicFilter.of(parts[1]));
  }

  /** Returns what a topic that has been {@link #shown} is called at its site. */
  static String topicOf(String shown) {
    return shown.substring(shown.indexOf('/', PREFIX.length()) + 1);
  }

  boolean includes(String name) {
    return site == null || site.equals(name);
  }

  /** Returns the query whose rows are its messages. It names no field, so no payload is parsed. */
  String sql() {
    String where = site == null ? "" : " WHERE @origin = " + new Expr.Literal(site).sql();
    return "SELECT " + OUTPUTS + " FROM " + Source.of(topics).sql() + where;
  }

  /** Returns the site that a row of the query comes from. */
  static String siteOf(Batch rows, int row) {
    return String.valueOf(cell(rows, "@origin", row));
  }

  static boolean expires(Batch rows, int row) {
    return cell(rows, "@mqtt_expiry", row) != null;
  }

  /** Returns a row of the query as its site has it. */
  static Message messageOf(Batch rows, int row) {
    return new Message(
        cell(rows, "@topic", row) instanceof String topic ? topic : "",
        bytes(cell(rows, "@raw", row)),
        cell(rows, "@mqtt_qos", row) instanceof Long qos ? qos.intValue() : 0,
        Boolean.TRUE.equals(cell(rows, "@mqtt_retain", row)),
        bytes(cell(rows, "@mqtt_properties", row)),
        cell(rows, "@mqtt_expiry", row) instanceof Long expiry ? expiry : 0);
  }

  /**
   * Returns a site's message under the topic that names that site. It is empty if that topic is too
   * long, or if the message is one that no honest broker sends: a stolen gateway must not be able
   * to make a packet at which subscribers hang up.
   */
  Optional<Message> shown(String from, Message message) {
    String topic = PREFIX + Percent.level(from) + "/" + message.topic();
    boolean fit =
        topics.matches(message.topic())
            && TopicFilter.topicFault(topic).isEmpty()
            && Text.isFit(topic)
            && message.qos() >= 0
            && message.qos() <= 2
            && message.payload().length <= Packet.MAX_BYTES
            && FromServer.mayBeForwarded(message.properties());
    return fit ? Optional.of(message.under(topic)) : Optional.empty();
  }

  private static byte[] bytes(@Nullable Object cell) {
    return cell instanceof byte[] bytes ? bytes : Message.NO_PROPERTIES;
  }

  private static @Nullable Object cell(Batch rows, String name, int row) {
    Column column = rows.column(name);
    return column == null ? null : column.get(row);
  }
}

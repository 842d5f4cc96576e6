package dev.sluice.benchmarks.rig;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one subscriber wants, said twice: in SQL for the brokers, and in Java for the oracle and for
 * clients that must filter for themselves.
 *
 * @param device the only device whose readings can pass, if there is one
 */
public record Filter(int id, String where, @Nullable String device, Predicate<Sample> test) {
  /** Wants every reading. */
  public static final Filter ALL = new Filter(0, "TRUE", null, sample -> true);

  /** Wants the readings above a temperature. */
  public static Filter hotterThan(int id, double temperature) {
    return new Filter(
        id, "temperature > " + temperature, null, sample -> sample.temperature() > temperature);
  }

  /** Wants the readings above a temperature or below a humidity. */
  public static Filter hotOrDry(int id, double temperature, double humidity) {
    return new Filter(
        id,
        "(temperature > %s OR humidity < %s)".formatted(temperature, humidity),
        null,
        sample -> sample.temperature() > temperature || sample.humidity() < humidity);
  }

  /** Wants a square of temperature and humidity, given by its centre and the length of a side. */
  public static Filter square(int id, double temperature, double humidity, double side) {
    double cold = hundredths(temperature - side / 2);
    double hot = hundredths(temperature + side / 2);
    double dry = hundredths(humidity - side / 2);
    double wet = hundredths(humidity + side / 2);
    return new Filter(
        id,
        "temperature BETWEEN %s AND %s AND humidity BETWEEN %s AND %s"
            .formatted(cold, hot, dry, wet),
        null,
        s ->
            s.temperature() >= cold
                && s.temperature() <= hot
                && s.humidity() >= dry
                && s.humidity() <= wet);
  }

  /** Rounds a bound to the precision of the readings. */
  public static double hundredths(double value) {
    return Math.round(100 * value) / 100.0;
  }

  /** Narrows this to one device. Its test leaves the device to {@link ClientFilters}. */
  public Filter from(String onlyDevice) {
    return new Filter(id, "device = '%s' AND %s".formatted(onlyDevice, where), onlyDevice, test);
  }

  /** Returns the query that asks Sluice for this. */
  public String sql(String stream) {
    return "SELECT * FROM %s WHERE %s".formatted(stream, where);
  }
}

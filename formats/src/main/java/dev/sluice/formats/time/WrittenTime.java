package dev.sluice.formats.time;

import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a series of dates, each perhaps with a clock time and an offset, in the layouts of loggers
 * and spreadsheets. Each date such as 13/02/2026 rules out the orders in which it makes no sense.
 */
final class WrittenTime {
  private static final String DATE =
      """
      (?: (?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,?\\s+ )?
      (?: (?<a>\\d{1,4}) (?<mark>\\.\\s|[-/.\\s]|(?<=\\d{4}):) (?<b>\\d{1,2}) \\k<mark> (?<c>\\d{1,4}) (?!\\d)
        | (?<packed>(?:19|20)\\d{6})
        | (?<before>\\d{1,4}) (?:\\.|ST|ND|RD|TH)?[-/\\s]? (?<inner>[A-Z]{3,9}) [-/.,\\s]* (?<after>\\d{1,4}) (?!\\d)
        | (?<outer>[A-Z]{3,9}) [-/.\\s]+ (?<day>\\d{1,2}) (?:ST|ND|RD|TH)? [-/,\\s]+ (?<year>\\d{4}) )
      """;
  private static final String CLOCK =
      """
      (?: (?<gap>[T_:]|\\sAT\\s|,?\\s+|)
        (?: (?<hour>\\d{1,2})
            (?: (?<colon>[-:.\\s]) (?<minute>\\d{1,2}) (?: \\k<colon> (?<second>\\d{1,2}) )? )?
          | (?<digits>\\d{4}|\\d{6}) )
        (?: (?<=\\d\\d[:.\\s]?\\d\\d) [.,] (?<fraction>\\d+) )?
        (?: \\s* (?<half>[AP])(?:\\.?M\\.?)? )?
        (?: \\s* (?<utc>Z|UTC|GMT)? \\s* (?<offset>[-+]\\d{1,2}(?::?\\d\\d)?)? )
        (?: \\s* (?<zone>[A-Z]{2,3}T|UTC) | \\[[^]]+] | (?<=\\d{4})\\s\\([^)]+\\) )? )?
      """;
  private static final Pattern LAYOUT = Pattern.compile(DATE + CLOCK, Pattern.COMMENTS);

  /** As C's ctime and the date command print it, with the year last. */
  private static final Pattern YEAR_LAST =
      Pattern.compile("([A-Z]{3} [A-Z]{3} +\\d{1,2})( \\d\\d:\\d\\d:\\d\\d(?: \\S+)?)( \\d{4})");

  private static final Pattern CLOCK_FIRST =
      Pattern.compile("(\\d{1,2}:[\\d:.]+(?: ?[AP]M)?),? +(\\d{1,4}[-/.]\\w+[-/.]\\d{1,4})");
  private static final Pattern MONTH_ALONE = Pattern.compile("\\d{4}([-/ ])\\d{1,2}");
  private static final String UNKNOWN = "its layout is not a known one; give it with --time-format";

  private final Matcher match = LAYOUT.matcher("");
  private final Set<DateOrder> orders = EnumSet.allOf(DateOrder.class);
  private @Nullable String doubt;
  private String @Nullable [] last;

  /** Forgets what the dates so far have shown. */
  void forget() {
    orders.addAll(EnumSet.allOf(DateOrder.class));
    doubt = null;
    last = null;
  }

  /** Returns the time since the epoch. While there is {@link #doubt}, the date is a guess. */
  long read(String text, WallClock clock) {
    // Normalising turns the narrow space that newer systems put before AM into a plain one.
    String plain = Normalizer.normalize(text, Normalizer.Form.NFKC).toUpperCase(Locale.ROOT);
    if (!match.reset(plain).matches() && !match.reset(inUsualOrder(plain)).matches()) {
      throw new DateTimeException(UNKNOWN);
    }
    long nanoOfDay = nanoOfDay();
    long local = Nanos.of(date(), nanoOfDay);
    String offset = match.group("offset");
    if (offset != null) {
      String padded = offset.replaceFirst("^(.)(\\d:?\\d\\d)$", "$10$2");
      return Nanos.atOffset(local, ZoneOffset.of(padded).getTotalSeconds());
    }
    String zone = match.group("zone");
    if (match.group("utc") != null || "UTC".equals(zone)) {
      return local;
    }
    return zone == null
        ? clock.toEpoch(local)
        : Nanos.atOffset(local, clock.offsetSeconds(zone, local));
  }

  /** Rewrites the rarer layouts as one that starts with a whole date. */
  private static String inUsualOrder(String text) {
    Matcher other = YEAR_LAST.matcher(text);
    if (other.matches()) {
      return other.replaceFirst("$1$3$2");
    } else if (other.usePattern(CLOCK_FIRST).reset().matches()) {
      return other.replaceFirst("$2 $1");
    }
    return other.usePattern(MONTH_ALONE).reset().matches() ? text + other.group(1) + 1 : text;
  }

  /** Returns why some date read so far could be another, or null if none could. */
  @Nullable String doubt() {
    return orders.size() > 1 ? doubt : null;
  }

  private LocalDate date() {
    String packed = match.group("packed");
    if (packed != null) {
      return valid(
          DateOrder.YEAR_FIRST,
          packed.substring(0, 4),
          packed.substring(4, 6),
          packed.substring(6));
    } else if (match.group("outer") != null) {
      return valid(DateOrder.DAY_FIRST, match.group("day"), month("outer"), match.group("year"));
    } else if (match.group("inner") != null) {
      String before = match.group("before");
      DateOrder order = before.length() == 4 ? DateOrder.YEAR_FIRST : DateOrder.DAY_FIRST;
      return valid(order, before, month("inner"), match.group("after"));
    }
    String[] parts = {match.group("a"), match.group("b"), match.group("c")};
    return parts[0].length() == 4 ? valid(DateOrder.YEAR_FIRST, parts) : inSomeOrder(parts);
  }

  private LocalDate inSomeOrder(String[] parts) {
    // 13/01/26 and then 14/01/26 are a day apart, not a year.
    if (last != null
        && orders.contains(DateOrder.DAY_FIRST)
        && Integer.parseInt(parts[0]) == Integer.parseInt(last[0]) + 1
        && Arrays.equals(parts, 1, 3, last, 1, 3)) {
      orders.remove(DateOrder.YEAR_FIRST);
    }
    last = parts;
    Set<DateOrder> fitting = EnumSet.noneOf(DateOrder.class);
    LocalDate chosen = null;
    boolean differ = false;
    for (DateOrder order : orders) {
      LocalDate date = order.read(parts);
      if (date != null) {
        fitting.add(order);
        differ |= chosen != null && !date.equals(chosen);
        chosen = date;
      }
    }
    if (chosen == null) {
      boolean inOther = Arrays.stream(DateOrder.values()).anyMatch(o -> o.read(parts) != null);
      throw new DateTimeException(
          inOther
              ? "its day and month are not in the order of the dates before it"
              : "there is no such date");
    }
    if (orders.retainAll(fitting) || doubt == null) {
      doubt = differ || doubt != null ? describeDoubt(parts) : null;
    }
    return chosen;
  }

  private String describeDoubt(String[] parts) {
    return orders.stream()
        .map(
            order ->
                "--time-format \"" + order.pattern(parts, match.group("mark")) + clockPattern())
        .collect(
            Collectors.joining(
                "\" or ",
                "nothing shows which number is the day in dates such as '%s'; give "
                    .formatted(match.group()),
                "\""));
  }

  private String clockPattern() {
    if (match.group("gap") == null) {
      return "";
    }
    String colon = match.group("colon");
    String fraction = match.group("fraction");
    boolean twelve = match.group("half") != null;
    return match.group("gap").replace("T", "'T'")
        + (match.group("digits") != null ? "HHmm[ss]" : twelve ? "h" : "H")
        + (colon == null ? "" : colon + "mm")
        + (match.group("second") == null ? "" : colon + "ss")
        + (fraction == null ? "" : "." + "S".repeat(fraction.length()))
        + (twelve ? " a" : "")
        + (Stream.of("utc", "offset", "zone").allMatch(g -> match.group(g) == null) ? "" : "[ ]z");
  }

  private String month(String group) {
    for (Month month : Month.values()) {
      if (month.name().startsWith(match.group(group))) {
        return Integer.toString(month.getValue());
      }
    }
    throw new DateTimeException("it has no English month");
  }

  private long nanoOfDay() {
    String digits = match.group("digits");
    String seconds = digits == null ? match.group("second") : digits.substring(4);
    String fraction = match.group("fraction");
    if (fraction != null && (seconds == null || seconds.isEmpty())) {
      throw new DateTimeException(UNKNOWN);
    } else if (match.group("offset") != null && digits == null && match.group("minute") == null) {
      throw new DateTimeException(UNKNOWN);
    } else if (".".equals(match.group("colon")) && seconds == null) {
      throw new DateTimeException("its clock could be decimal hours; give --time-format");
    }
    int hour = number(digits == null ? match.group("hour") : digits.substring(0, 2));
    int minute = number(digits == null ? match.group("minute") : digits.substring(2, 4));
    int second = number(seconds);
    int nano = fraction == null ? 0 : number((fraction + "00000000").substring(0, 9));
    String half = match.group("half");
    boolean endOfDay = hour == 24 && minute + second + nano == 0;
    if (hour > (half != null ? 12 : endOfDay ? 24 : 23) || minute > 59 || second > 60) {
      throw new DateTimeException("there is no such time of day");
    } else if (half != null) {
      hour = hour % 12 + (half.equals("P") ? 12 : 0);
    }
    // A leap second counts as the one before it, as in java.time.
    return (hour * 3600L + minute * 60L + Math.min(second, 59)) * Nanos.SECOND + nano;
  }

  private static int number(@Nullable String digits) {
    return digits == null || digits.isEmpty() ? 0 : Integer.parseInt(digits);
  }

  private static LocalDate valid(DateOrder order, String... parts) {
    LocalDate date = order.read(parts);
    if (date == null) {
      throw new DateTimeException("there is no such date");
    }
    return date;
  }
}

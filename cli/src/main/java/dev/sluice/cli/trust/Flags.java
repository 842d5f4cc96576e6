package dev.sluice.cli.trust;

import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that several of the commands take, as picocli mixins. */
final class Flags {
  private Flags() {}

  /** Returns a broker's or a client's name, if it will do. */
  static String name(String text) {
    if (!BrokerOptions.isName(text) || !text.equals(text.strip())) {
      throw CommandFailure.badInput(
          "a name has 1 to 255 characters, no control characters, and no space at either end");
    }
    return text;
  }

  /** Returns where to write: where the user said, else here, under the holder's name. */
  static Path output(@Nullable Path given, String name, String suffix) {
    return given != null ? given : Path.of(name.replace('/', '_') + suffix);
  }

  /** Returns a certificate's last day, for people. */
  static String day(Instant end) {
    return end.atOffset(ZoneOffset.UTC).toLocalDate().toString();
  }

  static final class AuthorityFolder {
    @Option(
        names = "--authority",
        paramLabel = "DIR",
        description = "The authority's folder (default: SLUICE_AUTHORITY, else sluice-authority).")
    private @Nullable Path given;

    boolean isGiven() {
      return given != null;
    }

    Path path(Console console) {
      String variable = console.environment().getOrDefault("SLUICE_AUTHORITY", "");
      return given != null ? given : Path.of(variable.isEmpty() ? "sluice-authority" : variable);
    }
  }

  static final class BrokerFolders {
    @Option(
        names = "--credentials",
        paramLabel = "DIR",
        description = "A broker's credentials; may be repeated (default: SLUICE_CREDENTIALS).")
    private List<Path> given = new ArrayList<>();

    List<Credentials> all(Console console) {
      String variable = console.environment().getOrDefault("SLUICE_CREDENTIALS", "");
      Stream<Path> folders =
          given.isEmpty() && !variable.isEmpty() ? Stream.of(Path.of(variable)) : given.stream();
      return folders.map(Path::normalize).distinct().map(Credentials::new).toList();
    }

    List<Credentials> atLeastOne(Console console) {
      if (all(console).isEmpty()) {
        throw CommandFailure.badInput(
            "say which broker is to know it, with --credentials NAME.credentials");
      }
      return all(console);
    }
  }

  /** What to do about what exists already. */
  static final class Existing {
    @Option(names = "--keep", description = "If it exists, leave it as it is, and succeed.")
    boolean keep;

    @Option(names = "--replace", description = "If it exists, make a new one in its place.")
    boolean replace;

    /** Returns whether to write something. It fails if that exists, and no flag says what then. */
    boolean allowsWriting(boolean exists, Object what, Console console) {
      if (keep && replace) {
        throw CommandFailure.badInput("give --keep or --replace, not both");
      } else if (!exists || replace) {
        return true;
      } else if (!keep) {
        throw CommandFailure.badInput(
            what + " exists already; --keep leaves it, and --replace makes a new one");
      }
      console.tell("kept " + what);
      return false;
    }
  }

  static final class Lifetime {
    private static final int DEFAULT_YEARS = 10;
    private static final int MAX_DAYS = 36_500;

    @Option(
        names = "--days",
        paramLabel = "N",
        description = "How long it lasts (default: ten years), but never past its authority.")
    private @Nullable Integer days;

    Instant end() {
      if (days != null && (days < 1 || days > MAX_DAYS)) {
        throw CommandFailure.badInput("--days lies between 1 and " + MAX_DAYS);
      }
      OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
      return (days == null ? now.plusYears(DEFAULT_YEARS) : now.plusDays(days)).toInstant();
    }
  }

  static final class Grants {
    @Option(
        names = "--publish",
        paramLabel = "PATTERN",
        description =
            "What it may publish to; may be repeated. A pattern with /, + or # is a topic filter."
                + " Any other names streams, with * for any text.")
    private List<String> publish = new ArrayList<>();

    @Option(names = "--subscribe", paramLabel = "PATTERN", description = "What it may read.")
    private List<String> subscribe = new ArrayList<>();

    @Option(
        names = "--administer",
        paramLabel = "PATTERN",
        description = "What it may CREATE and DROP.")
    private List<String> administer = new ArrayList<>();

    @Option(names = "--admin", description = "It may do and see everything.")
    private boolean admin;

    /** Returns the grants, of which there is at least one. */
    List<Grant> list() {
      List<Grant> grants = new ArrayList<>(admin ? List.of(Grant.ADMIN) : List.of());
      publish.forEach(pattern -> grants.add(grant(Action.PUBLISH, pattern)));
      subscribe.forEach(pattern -> grants.add(grant(Action.SUBSCRIBE, pattern)));
      administer.forEach(pattern -> grants.add(grant(Action.ADMINISTER, pattern)));
      if (grants.isEmpty()) {
        throw CommandFailure.badInput(
            "say what it may do, with --publish, --subscribe, --administer or --admin");
      }
      return grants;
    }

    private static Grant grant(Action action, String pattern) {
      try {
        return Grant.of(action, pattern);
      } catch (IllegalArgumentException e) {
        throw CommandFailure.badInput("'" + pattern + "' is no pattern: " + e.getMessage());
      }
    }
  }
}

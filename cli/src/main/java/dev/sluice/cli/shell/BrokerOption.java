package dev.sluice.cli.shell;

import picocli.CommandLine.Option;

/** The {@code --broker} option, as a picocli mixin for each command that is a broker's client. */
public final class BrokerOption {
  /** Where a broker listens, and a client looks for it, unless told otherwise. */
  public static final String DEFAULT_ADDRESS = "127.0.0.1:7400";

  @Option(
      names = "--broker",
      paramLabel = "HOST:PORT",
      description =
          "The broker, or several with commas, tried in turn (default: " + DEFAULT_ADDRESS + ").")
  private String addresses = DEFAULT_ADDRESS;

  /** Picocli makes it. */
  public BrokerOption() {}

  /** Returns the option as it was typed. */
  public String addresses() {
    return addresses;
  }
}

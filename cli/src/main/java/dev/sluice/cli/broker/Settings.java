package dev.sluice.cli.broker;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Fills the options that the command line left out: from {@code SLUICE_*} variables, else from the
 * configuration file. The keys come from the command's own options, so a new option is a variable
 * and a key with no more code. Each such option must name its converter.
 */
final class Settings {
  private static final String CONFIG = "config";
  private static final Pattern LIST_SEPARATOR = Pattern.compile("[,\\s]+");

  private final CommandSpec command;
  private final Map<String, OptionSpec> optionsByKey = new LinkedHashMap<>();

  Settings(CommandSpec command) {
    this.command = command;
    for (OptionSpec option : command.options()) {
      String key = option.longestName().substring("--".length());
      if (!option.usageHelp() && !key.equals(CONFIG)) {
        optionsByKey.put(key, option);
      }
    }
  }

  /** Sets each option that has no flag. A list comes whole from one source, never from two. */
  void fill(Map<String, String> environment, @Nullable Path configFlag) {
    String named = environment.getOrDefault(variable(CONFIG), "");
    Path config = configFlag == null && !named.isEmpty() ? Path.of(named) : configFlag;
    Map<String, List<Object>> file = config == null ? Map.of() : read(config);
    optionsByKey.forEach(
        (key, option) -> {
          if (command.commandLine().getParseResult().hasMatchedOption(option)) {
            return;
          }
          String text = environment.getOrDefault(variable(key), "");
          List<Object> values =
              text.isEmpty() ? file.get(key) : convert(option, text, variable(key));
          if (values != null) {
            option.setValue(option.isMultiValue() ? values : values.get(0));
          }
        });
  }

  private Map<String, List<Object>> read(Path config) {
    Map<String, List<Object>> values = new HashMap<>();
    List<String> lines = TextFile.lines(config);
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String place = config + ":" + (i + 1);
      int equals = line.indexOf('=');
      if (equals < 0) {
        throw CommandFailure.badInput(place + ": expected 'key = value'");
      }
      String key = line.substring(0, equals).strip();
      String text = line.substring(equals + 1).strip();
      OptionSpec option = optionsByKey.get(key);
      if (option == null) {
        String known = String.join(", ", optionsByKey.keySet());
        throw CommandFailure.badInput(place + ": unknown key '" + key + "'; the keys are " + known);
      } else if (values.containsKey(key) && !option.isMultiValue()) {
        throw CommandFailure.badInput(place + ": '" + key + "' is set twice");
      } else if (text.startsWith("\"") || text.startsWith("'") || text.contains(" #")) {
        // Taken as they stand, these would quietly name another data folder than was meant.
        throw CommandFailure.badInput(
            place + ": write the value bare, with no quotes and no comment after it");
      }
      values
          .computeIfAbsent(key, unused -> new ArrayList<>())
          .addAll(convert(option, text, place + ": " + key));
    }
    return values;
  }

  private static List<Object> convert(OptionSpec option, String text, String place) {
    List<Object> values = new ArrayList<>();
    for (String item : option.isMultiValue() ? LIST_SEPARATOR.split(text) : new String[] {text}) {
      try {
        values.add(option.converters()[0].convert(item));
      } catch (Exception e) {
        throw CommandFailure.badInput(place + ": " + e.getMessage());
      }
    }
    return values;
  }

  private static String variable(String key) {
    return "SLUICE_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
  }
}

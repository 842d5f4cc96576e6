package dev.sluice.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the documentation, as its blocks of code. */
record Page(List<Block> blocks) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```$");

  record Block(String language, String text) {}

  static Page of(Path markdown) {
    try {
      return new Page(
          BLOCK
              .matcher(Files.readString(markdown))
              .results()
              .map(found -> new Block(found.group(1), found.group(2)))
              .toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the text of the first block that holds these words. */
  String blockWith(String words) {
    return blocks.stream()
        .map(Block::text)
        .filter(text -> text.contains(words))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no block has " + words));
  }
}

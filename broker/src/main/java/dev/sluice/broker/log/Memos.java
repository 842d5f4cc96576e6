package dev.sluice.broker.log;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Messages of one type that the log remembers, under keys with one prefix. */
public record Memos<M extends MessageLite>(Log log, String prefix, Parser<M> parser) {
  private static final Logger LOGGER = LoggerFactory.getLogger(Memos.class);

  /** Returns those that were there when the log was opened, in the order of their keys. */
  public Map<String, M> recall() {
    Map<String, M> found = new TreeMap<>();
    log.remembered(prefix)
        .forEach(
            (key, value) -> {
              try {
                found.put(key, parser.parseFrom(value));
              } catch (InvalidProtocolBufferException e) {
                LOGGER.warn(
                    "What was remembered of {}{} is damaged, and is left aside. Check the disk",
                    prefix,
                    key);
              }
            });
    return found;
  }

  /** Stores one for the next start. */
  public void put(String key, M value) {
    log.remember(prefix + key, value.toByteArray());
  }

  /** Removes one, if it is there. */
  public void remove(String key) {
    log.remember(prefix + key, null);
  }
}

package dev.sluice.broker.catalog;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.sluice.broker.log.Log;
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
    log.remembered()
        .forEach(
            (key, value) -> {
              try {
                if (key.startsWith(prefix)) {
                  found.put(key.substring(prefix.length()), parser.parseFrom(value));
                }
              } catch (InvalidProtocolBufferException e) {
                LOGGER.warn(
                    "What was remembered of {} is damaged, and is left aside. Check the disk", key);
              }
            });
    return found;
  }

  void put(String key, M value) {
    log.remember(prefix + key, value.toByteArray());
  }

  void remove(String key) {
    log.remember(prefix + key, null);
  }
}

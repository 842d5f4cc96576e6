package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.formats.input.JsonNames.Name;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.FieldFilter;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads messages' payloads, which may hold anything. A payload is a JSON value if all of it is one,
 * else text if it is UTF-8, else bytes. Only a JSON object has fields. JSON that is past a limit
 * counts as text.
 *
 * <p>What a payload is depends on its own bytes alone: those parts that nobody wants are checked
 * just as closely, though no value is made of them. For one thread.
 */
public final class PayloadReader {
  /** Names, values and brackets. It keeps what one payload turns into well inside a frame. */
  private static final int MAX_TOKENS = 1 << 16;

  private static final int REUSED_CHARS = 1 << 14;
  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final List<String> WORDS = List.of("true", "false", "null");

  private final JsonFactory factory =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          // Else the names in earlier payloads could make this one fail.
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Values.MAX_DEPTH)
                  .maxTokenCount(MAX_TOKENS)
                  .build())
          .build();

  private final CharsetDecoder utf8 = UTF_8.newDecoder();
  private final CharBuffer reused = CharBuffer.allocate(REUSED_CHARS);
  private final JsonTree tree = new JsonTree();
  private final JsonNames names = new JsonNames(List.of());
  private final Fields found = new Fields();

  /**
   * Makes a reader, whose caches take about a megabyte, or several if it meets thousands of names.
   */
  public PayloadReader() {}

  /**
   * Sets the wanted cells of a builder's open row: the payload's fields, and its value as {@link
   * Envelope#PAYLOAD}. No payload makes this throw.
   *
   * @param wanted may be given more members than it asks for; its answers are remembered
   */
  public void read(byte[] payload, FieldFilter wanted, BatchBuilder into) {
    boolean wantsValue = wanted.wants(Envelope.PAYLOAD);
    CharBuffer text = decode(payload);
    found.clear();
    if (text != null && mayBeJson(text, wantsValue) && parse(text, wanted, wantsValue)) {
      found.writeTo(into);
    } else if (wantsValue) {
      into.field(Envelope.PAYLOAD).set(into.size(), text != null ? text.toString() : payload);
    }
  }

  /** Returns whether all of a payload is one JSON value. */
  public boolean isJson(byte[] payload) {
    CharBuffer text = decode(payload);
    found.clear();
    return text != null && mayBeJson(text, true) && parse(text, name -> false, false);
  }

  /** Returns null unless it is UTF-8. The text is good until the next call. */
  private @Nullable CharBuffer decode(byte[] payload) {
    CharBuffer text =
        payload.length <= REUSED_CHARS ? reused.clear() : CharBuffer.allocate(payload.length);
    boolean isText = utf8.reset().decode(ByteBuffer.wrap(payload), text, true).isUnderflow();
    text.flip();
    if (text.hasRemaining() && text.get(0) == BYTE_ORDER_MARK) {
      text.position(1);
    }
    return isText ? text : null;
  }

  /** Spares the likes of {@code ON} a parser and its exception. It also keeps a bare NaN text. */
  private static boolean mayBeJson(CharBuffer text, boolean ofAnyKind) {
    int at = 0;
    while (at < text.length() && text.charAt(at) <= ' ') {
      at++;
    }
    char first = at < text.length() ? text.charAt(at) : ' ';
    if (first == '{' || !ofAnyKind) {
      return first == '{';
    }
    char digit = first == '-' && at + 1 < text.length() ? text.charAt(at + 1) : first;
    return first == '['
        || first == '"'
        || (digit >= '0' && digit <= '9')
        || WORDS.contains(text.toString().trim());
  }

  /** Returns whether the text is one JSON value. If so, what is wanted of it has been found. */
  private boolean parse(CharBuffer text, FieldFilter wanted, boolean wantsValue) {
    try (JsonParser json =
        factory.createParser(
            ObjectReadContext.empty(), text.array(), text.position(), text.remaining())) {
      JsonToken first = json.nextToken();
      if (first != JsonToken.START_OBJECT) {
        tree.add(json, first, Envelope.PAYLOAD, wanted.inside(Envelope.PAYLOAD), found);
      } else if (!readObject(json, wanted, wantsValue)) {
        return false;
      }
      return json.nextToken() == null;
    } catch (JacksonException | BadInputException notJson) {
      return false;
    }
  }

  /** Returns whether the object has few enough fields for a reading. */
  private boolean readObject(JsonParser json, FieldFilter wanted, boolean wantsValue)
      throws BadInputException {
    Map<String, @Nullable Object> whole = wantsValue ? new LinkedHashMap<>() : null;
    int count = 0;
    for (Name name = names.next(json, null); name != null; name = names.next(json, name)) {
      if (++count > Reading.MAX_FIELDS) {
        return false;
      }
      JsonToken token = json.nextToken();
      boolean isWanted = name.isWantedBy(wanted) && !Envelope.has(name.text);
      if (whole != null) {
        Object value = tree.value(json, token, null, 1);
        whole.put(name.text, value);
        if (isWanted) {
          found.add(name.text, value);
        }
      } else if (isWanted) {
        tree.add(json, token, name.text, wanted.inside(name.text), found);
      } else {
        json.skipChildren();
      }
    }
    if (whole != null) {
      found.add(Envelope.PAYLOAD, Collections.unmodifiableMap(whole));
    }
    return true;
  }
}

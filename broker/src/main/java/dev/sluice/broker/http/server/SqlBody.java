package dev.sluice.broker.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.formats.input.Gzip;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.zip.ZipException;

/** Reads a body that holds SQL, or more parameters as a form or as JSON. */
final class SqlBody {
  static final int MAX_BYTES = 16 << 20;

  private static final String SQL = "sql";

  private SqlBody() {}

  /**
   * Adds it to a request's parameters, and closes it. It goes by the text and not its media type,
   * since curl calls everything a form.
   */
  static void addTo(Route route, Exchange exchange, Body body) {
    String text = textOf(body);
    Parameters all = exchange.parameters();
    if (text.stripLeading().startsWith("{")) {
      all.addAll(Parameters.ofJson(text.getBytes(UTF_8), null));
    } else if (route.parameters().stream().anyMatch(name -> text.startsWith(name + "="))) {
      all.addAll(Parameters.ofForm(text));
    } else {
      all.add(SQL, text);
    }
    all.allow(route.parameters());
  }

  /** Closes the body. Text in another encoding is refused, since it would match the wrong rows. */
  private static String textOf(Body body) {
    try (body;
        InputStream raw = body.open();
        InputStream plain = Gzip.unpack(raw)) {
      byte[] bytes = plain.readNBytes(MAX_BYTES + 1);
      Body.requireAtMost(MAX_BYTES, bytes.length);
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw Problem.badRequest("the body is not UTF-8; encode it so");
    } catch (ZipException | EOFException e) {
      throw Problem.badRequest("the body's gzip data is cut short or damaged");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.sluice.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.proto.Address;
import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Refused;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One socket to a broker. One thread reads it, one at a time writes it, and any may close it. Each
 * {@link IOException} that it throws has a message for the user.
 */
final class Connection {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final String NOT_A_BROKER = "what listens there is not a Sluice broker";

  private final Address address;
  private final Socket socket = new Socket();
  private final FrameReader reader = new FrameReader();
  private final FrameWriter writer = new FrameWriter(Effort.FAST);
  private InputStream in = InputStream.nullInputStream();
  private OutputStream out = OutputStream.nullOutputStream();
  private volatile @Nullable IOException writeFault;

  Connection(Address address) {
    this.address = address;
  }

  Address address() {
    return address;
  }

  /** Connects, and returns the broker's Hello. */
  Hello open(Duration timeout, @Nullable Login login) throws IOException {
    int millis = (int) Math.max(1, Math.min(Integer.MAX_VALUE, MILLISECONDS.convert(timeout)));
    try {
      socket.setTcpNoDelay(true);
      socket.connect(new InetSocketAddress(address.host(), address.port()), millis);
    } catch (UnknownHostException e) {
      throw new IOException("no such host", e);
    }
    socket.setSoTimeout(millis);
    // It is always the socket beneath that is closed, since closing TLS would wait for a writer.
    Socket top = login == null ? socket : login.secure(socket, address);
    in = new BufferedInputStream(top.getInputStream(), BUFFER_BYTES);
    out = new BufferedOutputStream(top.getOutputStream(), BUFFER_BYTES);
    Hello.Builder greeting = Protocol.hello().setToken(login == null ? "" : login.token());
    write(List.of(Message.of(Frame.newBuilder().setHello(greeting))));
    Hello hello = readHello(timeout);
    Optional<String> fault = Protocol.versionFault(hello);
    if (fault.isPresent()) {
      throw new IOException(fault.get());
    }
    socket.setSoTimeout((int) Protocol.SILENCE_LIMIT.toMillis());
    return hello;
  }

  /** Waits for the next message. */
  Message read() throws IOException {
    try {
      return requireWelcome(reader.read(in));
    } catch (SocketTimeoutException e) {
      throw new IOException("it was silent for " + Threads.text(Protocol.SILENCE_LIMIT), e);
    } catch (BadBytesException e) {
      throw new IOException("it sent bad bytes: " + e.getMessage(), e);
    } catch (IOException e) {
      throw requireNonNullElse(writeFault, e);
    }
  }

  /** Writes and flushes. A failure closes the socket, and is thrown to the reader. */
  void write(List<Message> messages) {
    try {
      for (Message message : messages) {
        writer.write(message, out);
      }
      out.flush();
    } catch (IOException e) {
      writeFault = e;
      close();
    }
  }

  void close() {
    try {
      socket.close();
    } catch (IOException e) {
      Threads.LOG.log(Level.DEBUG, "cannot close the socket to " + address, e);
    }
  }

  private Hello readHello(Duration timeout) throws IOException {
    try {
      Hello hello = requireWelcome(reader.read(in)).frame().getHello();
      if (hello.getBroker() == 0) {
        throw new IOException(NOT_A_BROKER);
      }
      return hello;
    } catch (BadBytesException e) {
      throw new IOException(NOT_A_BROKER, e);
    } catch (EOFException e) {
      throw new IOException("it hung up; perhaps " + NOT_A_BROKER, e);
    } catch (SocketTimeoutException e) {
      throw new IOException(
          "no answer in " + Threads.text(timeout) + "; perhaps " + NOT_A_BROKER, e);
    }
  }

  private static Message requireWelcome(@Nullable Message message) throws IOException {
    if (message == null) {
      throw new EOFException("it closed the connection");
    } else if (message.frame().hasRefused()) {
      Refused refused = message.frame().getRefused();
      String reason = "it refused: " + refused.getReason();
      throw refused.getDenied() ? new Mismatch(reason) : new IOException(reason);
    }
    return message;
  }
}

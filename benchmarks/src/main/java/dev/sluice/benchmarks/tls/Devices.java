package dev.sluice.benchmarks.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.contender.Credentials;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.trust.Accounts;
import dev.sluice.cli.trust.Signer;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile.Own;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** MQTT devices, each with a credential of its own and a session that outlasts its connection. */
final class Devices implements AutoCloseable {
  /** How long a device waits for its CONNACK, as Paho's clients do. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** What each device shows. */
  enum Proof {
    TOKEN,
    CERTIFICATE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private record Device(SslContext tls, MqttMessage connect) {}

  private final List<Device> devices = new ArrayList<>();
  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

  /** Makes their credentials here, since a command for each would take an hour. */
  Devices(Credentials credentials, String broker, Proof proof, int count) throws Exception {
    Path folder = credentials.authority();
    Own authority =
        Own.parse(
            Files.readString(folder.resolve("authority.pem"))
                + Files.readString(folder.resolve("authority.key")));
    Path clients = credentials.of(broker).resolve("clients");
    List<Account> accounts = new ArrayList<>(Accounts.parse(Files.readString(clients)));
    // Pinned, or this one thread would spend longer on checking the broker's signature than the
    // broker spends on all its work.
    Own pinned = Own.parse(Files.readString(credentials.of(broker).resolve("broker.pem")));
    SslContextBuilder tls = SslContextBuilder.forClient().trustManager(pinned.certificate());
    SslContext keyless = tls.build();
    for (int i = 0; i < count; i++) {
      String name = "device" + i;
      Grant grant = Grant.of(Grant.Action.PUBLISH, "tele/" + name + "/#");
      var connect = MqttMessageBuilders.connect().clientId(name).cleanSession(false);
      if (proof == Proof.TOKEN) {
        byte[] token = Secrets.newToken().getBytes(UTF_8);
        accounts.add(
            new Account(Account.Kind.TOKEN, name, Secrets.hashToken(token), List.of(grant), false));
        devices.add(new Device(keyless, connect.username(name).password(token).build()));
      } else {
        Claims claims = new Claims(Claims.Role.CLIENT, name, List.of(grant.toString()), List.of());
        Own own =
            new Signer(authority).issue(claims, List.of(), Instant.now().plus(Duration.ofDays(1)));
        devices.add(
            new Device(tls.keyManager(own.key(), own.certificate()).build(), connect.build()));
      }
    }
    Files.writeString(clients, Accounts.text(accounts));
  }

  /** Has them all dial, and returns how many are let in. They stay connected. */
  CompletableFuture<Long> connect(int port) {
    List<CompletableFuture<Boolean>> outcomes =
        devices.stream().map(device -> connect(device, port)).toList();
    return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> outcomes.stream().filter(CompletableFuture::join).count());
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private CompletableFuture<Boolean> connect(Device device, int port) {
    CompletableFuture<Boolean> admitted = new CompletableFuture<>();
    ChannelFuture dialled =
        new Bootstrap()
            .group(thread)
            .channel(NioSocketChannel.class)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    SslHandler tls = device.tls().newHandler(channel.alloc(), Rig.HOST, port);
                    tls.setHandshakeTimeoutMillis(PATIENCE.toMillis());
                    channel
                        .pipeline()
                        .addLast(
                            tls,
                            MqttEncoder.INSTANCE,
                            new MqttDecoder(),
                            new Greeter(device, admitted));
                  }
                })
            .connect(Rig.HOST, port);
    dialled.channel().closeFuture().addListener(closed -> admitted.complete(false));
    return admitted.completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static final class Greeter extends SimpleChannelInboundHandler<MqttConnAckMessage> {
    private final Device device;
    private final CompletableFuture<Boolean> admitted;

    Greeter(Device device, CompletableFuture<Boolean> admitted) {
      this.device = device;
      this.admitted = admitted;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      var unused = context.writeAndFlush(device.connect());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, MqttConnAckMessage answer) {
      admitted.complete(
          answer.variableHeader().connectReturnCode() == MqttConnectReturnCode.CONNECTION_ACCEPTED);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      admitted.complete(false);
    }
  }
}

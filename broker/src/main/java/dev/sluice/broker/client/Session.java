package dev.sluice.broker.client;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.link.Window;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Subscribe;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One client's connection. Nothing of it outlives the connection: the client owns its cursors. */
public final class Session {
  /** The number of the credit window that subscriptions share. */
  static final int SHARED_WINDOW = 0;

  final Clients clients;
  final Connection connection;
  final Principal principal;
  final Window sharedWindow;

  private final Map<Integer, Subscription> subscriptions = new LinkedHashMap<>();
  private final Map<Relay, Lane> latestLanes = new HashMap<>();
  private int lastLaneNumber;
  private long lastDeliverySerial;

  /** A subscription that has been refused while more of its queries are still on their way. */
  private int ignoredSubscription;

  Session(Clients clients, Connection connection, Principal principal) {
    this.principal = principal;
    this.clients = clients;
    this.connection = connection;
    this.sharedWindow = new Window(clients.context);
  }

  /** Takes a message about publishing or subscribing. */
  public void onMessage(Message message) {
    Frame frame = message.frame();
    switch (frame.getBodyCase()) {
      case PUBLISH -> {
        if (message.batches().size() != 1) {
          throw new IllegalArgumentException("a Publish without its one batch");
        }
        clients.intake.onPublish(
            connection, principal, frame.getPublish(), message.batches().get(0));
      }
      case CREDIT -> onCredit(frame.getCredit().getWindow());
      case SUBSCRIBE -> onSubscribe(frame.getSubscribe());
      case UNSUBSCRIBE -> {
        Subscription subscription = subscriptions.get(frame.getUnsubscribe().getSubscription());
        if (subscription != null) {
          subscription.close();
        }
      }
      default -> throw new IllegalArgumentException("a " + frame.getBodyCase() + " from a client");
    }
  }

  /** Returns whether its subscriptions have been sent all that this broker has stored. */
  public boolean isLevel() {
    return subscriptions.values().stream().allMatch(Subscription::isLevel);
  }

  /** Ends all its subscriptions. */
  public void onClosed() {
    List.copyOf(subscriptions.values()).forEach(Subscription::close);
  }

  /** Returns who and where the client is, for people to read. */
  String describe() {
    String address = connection.transport().address();
    return principal.name().isEmpty() ? address : principal.name() + "@" + address;
  }

  private void onCredit(int window) {
    Subscription owner = subscriptions.get(window);
    if (window == SHARED_WINDOW) {
      sharedWindow.onCredit();
    } else if (owner != null) {
      owner.window().onCredit();
    }
  }

  private void onSubscribe(Subscribe request) {
    int number = request.getSubscription();
    if (number <= 0) {
      throw new IllegalArgumentException("a subscription without a number");
    } else if (number != ignoredSubscription) {
      subscriptions.computeIfAbsent(number, n -> new Subscription(this, n)).onRequest(request);
      ignoredSubscription = subscriptions.containsKey(number) ? ignoredSubscription : number;
    }
  }

  void forget(int subscription) {
    subscriptions.remove(subscription);
  }

  long nextDeliverySerial() {
    return ++lastDeliverySerial;
  }

  int nextLaneNumber() {
    return ++lastLaneNumber;
  }

  /**
   * Notes the lane that moved last at an origin, and returns the one before. Lanes that are level
   * move one after the other, so this finds those that can merge.
   */
  @Nullable Lane swapLatest(Lane lane) {
    return latestLanes.put(lane.relay(), lane);
  }

  void forget(Lane lane) {
    latestLanes.remove(lane.relay(), lane);
  }
}

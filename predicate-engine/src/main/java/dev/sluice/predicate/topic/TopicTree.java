package dev.sluice.predicate.topic;

import static dev.sluice.predicate.topic.TopicFilter.ANY_LEVELS;
import static dev.sluice.predicate.topic.TopicFilter.ONE_LEVEL;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A map from filters to values, which finds those that match a topic without looking at the rest.
 * It is a tree with a node for each level. No walk recurses, since a topic may have 65,536 levels.
 * For one thread; a walk's callback must not change the tree.
 */
public final class TopicTree<T> {
  private static final class Node<T> {
    @Nullable Map<String, Node<T>> children;
    @Nullable T value;

    @Nullable Node<T> child(String level) {
      return children == null ? null : children.get(level);
    }
  }

  /** A node yet to be visited, and how far along the topic or filter it lies. */
  private record Step<T>(Node<T> node, int at) {}

  private final Node<T> root = new Node<>();
  private int size;

  /** Makes an empty tree. */
  public TopicTree() {}

  /** Returns the number of filters. */
  public int size() {
    return size;
  }

  /** Returns the value of exactly this filter, or null. */
  public @Nullable T get(TopicFilter filter) {
    Node<T> node = root;
    for (int i = 0; node != null && i < filter.levels().size(); i++) {
      node = node.child(filter.levels().get(i));
    }
    return node == null ? null : node.value;
  }

  /** Gives a filter a value, and returns the one that it had, or null. */
  public @Nullable T put(TopicFilter filter, T value) {
    Node<T> node = root;
    for (String level : filter.levels()) {
      if (node.children == null) {
        node.children = new HashMap<>(2);
      }
      node = node.children.computeIfAbsent(level, absent -> new Node<>());
    }
    T old = node.value;
    node.value = value;
    size += old == null ? 1 : 0;
    return old;
  }

  /** Returns a filter's value, giving it a new one if it has none. */
  public T computeIfAbsent(TopicFilter filter, Supplier<T> fresh) {
    T value = get(filter);
    if (value == null) {
      value = fresh.get();
      put(filter, value);
    }
    return value;
  }

  /** Removes a filter with the nodes that only it needed, and returns its value, or null. */
  public @Nullable T remove(TopicFilter filter) {
    Node<T> node = root;
    // The last node on the way that another filter needs too, and the level that leads on from it.
    Node<T> fork = root;
    String branch = filter.levels().get(0);
    for (String level : filter.levels()) {
      if (node.value != null || (node.children != null && node.children.size() > 1)) {
        fork = node;
        branch = level;
      }
      node = node.child(level);
      if (node == null) {
        return null;
      }
    }
    T old = node.value;
    node.value = null;
    size -= old == null ? 0 : 1;
    if (node.children == null && fork.children != null) {
      fork.children.remove(branch);
      fork.children = fork.children.isEmpty() ? null : fork.children;
    }
    return old;
  }

  /**
   * Returns the value of each filter that matches a topic. The most specific comes first: at the
   * first level where two differ, a name goes before {@code +}, and that before {@code #}.
   */
  public List<T> matching(String topic) {
    List<T> found = new ArrayList<>(2);
    Deque<Step<T>> pending = new ArrayDeque<>(4);
    int past = topic.length() + 1;
    for (Step<T> step = new Step<>(root, 0); step != null; step = pending.poll()) {
      Node<T> node = step.node;
      if (step.at == past && node.value != null) {
        found.add(node.value);
      }
      if (node.children == null) {
        continue;
      }
      boolean wildcardsMatch = step.at > 0 || !TopicFilter.isSystem(topic);
      push(pending, wildcardsMatch ? node.child(ANY_LEVELS) : null, past);
      if (step.at < past) {
        int end = TopicFilter.endOfLevel(topic, step.at);
        push(pending, wildcardsMatch ? node.child(ONE_LEVEL) : null, end + 1);
        push(pending, node.child(topic.substring(step.at, end)), end + 1);
      }
    }
    return found;
  }

  private void push(Deque<Step<T>> pending, @Nullable Node<T> node, int at) {
    if (node != null) {
      pending.push(new Step<>(node, at));
    }
  }
}

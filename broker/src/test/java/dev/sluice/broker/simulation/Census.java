package dev.sluice.broker.simulation;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** Counts what a broker's core keeps alive through its own fields and collections. */
final class Census {
  private static final String BROKER = "dev.sluice.broker.";

  private final Set<Object> found = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> unvisited = new ArrayDeque<>();

  Census(Machine machine) {
    meet(machine.core());
    while (!unvisited.isEmpty()) {
      visit(unvisited.remove());
    }
  }

  /** Returns the number of instances of a class, named as {@code client.Lane} is. */
  long count(String name) throws ClassNotFoundException {
    return found.stream().filter(Class.forName(BROKER + name)::isInstance).count();
  }

  private void meet(Object object) {
    if (object != null && found.add(object)) {
      unvisited.add(object);
    }
  }

  private void visit(Object object) {
    if (object instanceof Collection<?> items) {
      items.forEach(this::meet);
    } else if (object instanceof Map<?, ?> map) {
      map.keySet().forEach(this::meet);
      map.values().forEach(this::meet);
    } else if (object instanceof Object[] items) {
      Arrays.stream(items).forEach(this::meet);
    }
    for (Class<?> type = object.getClass(); isOfTheCore(type); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())) {
          meet(read(field, object));
        }
      }
    }
  }

  /** The simulator's own objects lead to every other broker. */
  private static boolean isOfTheCore(Class<?> type) {
    return type.getName().startsWith(BROKER)
        && !type.getPackageName().equals(Census.class.getPackageName());
  }

  private static Object read(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.sluice.readings;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one record class apart into fields, and puts it together again. */
final class RecordShape {
  private static final ClassValue<RecordShape> SHAPES =
      new ClassValue<>() {
        @Override
        protected RecordShape computeValue(Class<?> type) {
          return new RecordShape(type);
        }
      };

  private final String[] names;
  private final Type[] types;
  private final Method[] accessors;
  private final Constructor<?> constructor;

  private RecordShape(Class<?> type) {
    List<RecordComponent> components = List.of(type.getRecordComponents());
    names = components.stream().map(RecordComponent::getName).toArray(String[]::new);
    types = components.stream().map(RecordComponent::getGenericType).toArray(Type[]::new);
    accessors = components.stream().map(RecordComponent::getAccessor).toArray(Method[]::new);
    try {
      constructor =
          type.getDeclaredConstructor(
              components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new LinkageError("a record without its canonical constructor", e);
    }
    constructor.setAccessible(true);
    Method.setAccessible(accessors, true);
  }

  static RecordShape of(Class<?> type) {
    return SHAPES.get(type);
  }

  /** Returns the components that are not null or empty, as names and values in turn. */
  Object[] namesAndValues(Record record) {
    Object[] cells = new Object[2 * names.length];
    int count = 0;
    try {
      for (int i = 0; i < names.length; i++) {
        Object value = accessors[i].invoke(record);
        if (value instanceof Optional<?> optional ? optional.isPresent() : value != null) {
          cells[count++] = names[i];
          cells[count++] = value;
        }
      }
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
    return count == cells.length ? cells : Arrays.copyOf(cells, count);
  }

  Map<Object, Object> toMap(Record record) {
    Object[] cells = namesAndValues(record);
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < cells.length; i += 2) {
      map.put(cells[i], cells[i + 1]);
    }
    return map;
  }

  /** Makes a record from fields, which are listed only if a name is not spelled exactly. */
  Object make(Function<String, @Nullable Object> field, Supplier<Collection<?>> fieldNames) {
    @Nullable Object[] arguments = new Object[names.length];
    for (int i = 0; i < names.length; i++) {
      Object value = field.apply(names[i]);
      if (value == null) {
        String name = names[i];
        List<String> alike =
            fieldNames.get().stream().map(String::valueOf).filter(name::equalsIgnoreCase).toList();
        value = alike.size() == 1 ? field.apply(alike.get(0)) : null;
      }
      try {
        arguments[i] = Coercion.to(types[i], value);
      } catch (IllegalArgumentException | ArithmeticException e) {
        String place = constructor.getDeclaringClass().getSimpleName() + "." + names[i];
        throw new IllegalArgumentException(place + ": " + e.getMessage(), e);
      }
    }
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  private IllegalArgumentException failure(ReflectiveOperationException e) {
    Throwable cause = e instanceof InvocationTargetException thrown ? thrown.getCause() : e;
    return new IllegalArgumentException(constructor.getName() + " threw " + cause, cause);
  }
}

package dev.sluice.readings;

import static java.util.Map.entry;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fits a value to a record component's type: the inverse of {@link Values#of}. */
final class Coercion {
  private static final ClassValue<Class<?>> BOXED =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> type) {
          return MethodType.methodType(type).wrap().returnType();
        }
      };

  private static final Map<Class<?>, Function<Number, Object>> FROM_NUMBER =
      Map.ofEntries(
          entry(Double.class, Number::doubleValue),
          entry(Float.class, Number::floatValue),
          entry(Long.class, number -> decimal(number).longValueExact()),
          entry(Integer.class, number -> decimal(number).intValueExact()),
          entry(Short.class, number -> decimal(number).shortValueExact()),
          entry(Byte.class, number -> decimal(number).byteValueExact()),
          entry(BigInteger.class, number -> decimal(number).toBigIntegerExact()),
          entry(BigDecimal.class, Coercion::decimal));

  private static final Map<Class<?>, Function<Instant, Object>> FROM_TIME =
      Map.ofEntries(
          entry(Instant.class, time -> time),
          entry(OffsetDateTime.class, time -> time.atOffset(ZoneOffset.UTC)),
          entry(ZonedDateTime.class, time -> time.atZone(ZoneOffset.UTC)));

  private static final Map<Class<?>, Function<String, Object>> FROM_TEXT =
      Map.ofEntries(
          entry(UUID.class, UUID::fromString),
          entry(Duration.class, Duration::parse),
          entry(LocalDate.class, LocalDate::parse),
          entry(LocalTime.class, LocalTime::parse),
          entry(LocalDateTime.class, LocalDateTime::parse));

  private Coercion() {}

  /** Returns whether a type is published as its {@code toString}, and read back from that. */
  static boolean travelsAsText(Class<?> type) {
    return FROM_TEXT.containsKey(type);
  }

  /**
   * Returns the value as the type.
   *
   * @throws IllegalArgumentException if it does not fit
   */
  static @Nullable Object to(Type type, @Nullable Object value) {
    Class<?> raw = rawClass(type);
    if (raw == Optional.class) {
      return Optional.ofNullable(to(argument(type, 0), value));
    } else if (value == null) {
      if (raw.isPrimitive()) {
        throw new IllegalArgumentException(
            "the reading has no value for it; declare it " + BOXED.get(raw).getSimpleName());
      }
      return null;
    }
    try {
      Object fitted = fit(type, BOXED.get(raw), value);
      if (BOXED.get(raw).isInstance(fitted)) {
        return fitted;
      }
    } catch (ArithmeticException | DateTimeParseException | NumberFormatException e) {
      throw new IllegalArgumentException(misfit(raw, value), e);
    }
    throw new IllegalArgumentException(misfit(raw, value));
  }

  private static Object fit(Type type, Class<?> raw, Object value) {
    if (value instanceof List<?> items) {
      return fitList(type, raw, items);
    } else if (value instanceof Map<?, ?> map) {
      return fitMap(type, raw, map);
    } else if (raw.isInstance(value)) {
      return value;
    }
    Function<Number, Object> fromNumber = FROM_NUMBER.get(raw);
    Function<Instant, Object> fromTime = FROM_TIME.get(raw);
    if (fromNumber != null && value instanceof Number number) {
      return fromNumber.apply(number);
    } else if (fromTime != null && value instanceof Instant time) {
      return fromTime.apply(time);
    } else if (fromTime != null && value instanceof String text) {
      return fromTime.apply(Instant.parse(text));
    }
    return value instanceof String text ? fitText(raw, text) : value;
  }

  private static Object fitText(Class<?> raw, String text) {
    Function<String, Object> fromText = FROM_TEXT.get(raw);
    if (fromText != null) {
      return fromText.apply(text);
    } else if (raw == Character.class && text.length() == 1) {
      return text.charAt(0);
    } else if (raw.isEnum()) {
      for (Object constant : raw.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(text)) {
          return constant;
        }
      }
    }
    return text;
  }

  private static Object fitList(Type type, Class<?> raw, List<?> items) {
    if (raw.isArray()) {
      Object array = Array.newInstance(raw.getComponentType(), items.size());
      for (int i = 0; i < items.size(); i++) {
        Array.set(array, i, to(raw.getComponentType(), items.get(i)));
      }
      return array;
    }
    List<@Nullable Object> fitted = new ArrayList<>(items.size());
    items.forEach(item -> fitted.add(to(argument(type, 0), item)));
    return raw == Set.class ? new LinkedHashSet<>(fitted) : fitted;
  }

  private static Object fitMap(Type type, Class<?> raw, Map<?, ?> map) {
    if (raw.isRecord()) {
      return RecordShape.of(raw).make(map::get, map::keySet);
    }
    Map<@Nullable Object, @Nullable Object> fitted = new LinkedHashMap<>();
    Type keyType = argument(type, 0);
    // Keys travel as text, whatever they were.
    boolean numbered = FROM_NUMBER.containsKey(rawClass(keyType));
    map.forEach(
        (key, item) ->
            fitted.put(
                to(keyType, numbered ? new BigDecimal(String.valueOf(key)) : key),
                to(argument(type, 1), item)));
    return fitted;
  }

  private static BigDecimal decimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return number instanceof Long whole
        ? BigDecimal.valueOf(whole)
        : BigDecimal.valueOf(number.doubleValue());
  }

  private static Class<?> rawClass(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> known ? known : Object.class;
  }

  private static Type argument(Type type, int index) {
    return type instanceof ParameterizedType generic
            && index < generic.getActualTypeArguments().length
        ? generic.getActualTypeArguments()[index]
        : Object.class;
  }

  private static String misfit(Class<?> raw, Object value) {
    return value + " does not fit " + raw.getSimpleName();
  }
}

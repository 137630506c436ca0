package io.bloomwire;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;

/** Schemes, codecs, key types and funnels, which cross to the library by name. */
final class Choices {
  /** Of each name in bloomwire_scheme. */
  private static final int WIDTH = 16;

  private Choices() {}

  static byte[] required(String what, Enum<?> choice) {
    return optional(Objects.requireNonNull(choice, what));
  }

  static byte[] optional(Enum<?> choice) {
    return (choice == null ? "" : choice.name()).getBytes(StandardCharsets.US_ASCII);
  }

  /** The choice at this place in bloomwire_scheme, or null if it does not apply. */
  static <T extends Enum<T>> T of(Params params, int place, Class<T> type) {
    byte[] names = Native.schemeNames(params.fields);
    String name = new String(names, place * WIDTH, WIDTH, StandardCharsets.US_ASCII).trim();
    return name.isEmpty() ? null : Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }
}

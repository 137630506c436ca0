package io.bloomwire;

/** Text that the JVM keeps as a byte a char. Copying those is far cheaper than widening them. */
final class Latin1 {
  private Latin1() {}

  /** For a string of single bytes, the JIT sees that the test cannot fail and drops the loop. */
  static boolean fits(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (text.charAt(index) > 0xFF) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("deprecation") // It drops each high byte, and text that fits has none.
  static void copy(String text, byte[] out, int at) {
    text.getBytes(0, text.length(), out, at);
  }
}

package io.bloomwire.storefront;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Checks on what a shopper sends. A failure is a 400 that states the rule. */
final class Input {
  private Input() {}

  static String text(String what, String value, int longest) {
    String text = value == null ? "" : value.strip();
    check(
        !text.isEmpty() && text.length() <= longest,
        what + " must have 1 to " + longest + " characters.");
    return text;
  }

  static int number(String what, Integer value, int least, int most) {
    check(
        value != null && value >= least && value <= most,
        what + " must be from " + least + " to " + most + ".");
    return value;
  }

  static void check(boolean holds, String rule) {
    if (!holds) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, rule);
    }
  }
}

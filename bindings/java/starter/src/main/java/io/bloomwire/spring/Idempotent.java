package io.bloomwire.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a handler once for each {@code Idempotency-Key}, and replays its response to retries. GET,
 * HEAD and OPTIONS pass.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Idempotent {
  /**
   * How long the response is kept, such as {@code "1h"}, if not {@code bloomwire.idempotent.keep}.
   */
  String keep() default "";
}

package io.bloomwire.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stops a request that repeats the caller, token header, method, path, query and body of one that
 * is running or began within the window. GET, HEAD and OPTIONS pass. What is not set here comes
 * from {@code bloomwire.no-repeat}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface NoRepeatSubmit {
  /** How long a repeat is stopped, such as {@code "30s"}. */
  String window() default "";

  /** The name of the token header. */
  String header() default "";

  /** Whether a request without the token header gets 400. Give at most one value. */
  boolean[] required() default {};

  /** Whether a stranger with no random token runs unguarded. Give at most one value. */
  boolean[] allowStrangers() default {};

  /** The status that a repeat gets. */
  int status() default 0;

  /** The detail of the problem that a repeat gets. */
  String message() default "";
}

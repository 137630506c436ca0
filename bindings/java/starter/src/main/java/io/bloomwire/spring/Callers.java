package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletRequest;

/**
 * Says who sent a request. A bean of this type replaces the default, which takes the principal or
 * else the Authorization header and the session. It is asked after every filter and interceptor.
 */
@FunctionalInterface
public interface Callers {
  /**
   * Names the caller.
   *
   * @param request a request to a guarded handler
   * @return text that no other caller has, or null for a stranger
   */
  String identify(HttpServletRequest request);
}

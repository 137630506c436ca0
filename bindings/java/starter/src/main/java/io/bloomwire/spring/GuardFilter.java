package io.bloomwire.spring;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;

/** Wraps each request that might be guarded, and settles it after its last dispatch. */
final class GuardFilter extends HttpFilter {
  private static final long serialVersionUID = 1;
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");

  private final int maxBody;

  GuardFilter(int maxBody) {
    this.maxBody = maxBody;
  }

  static boolean isSafe(HttpServletRequest request) {
    return SAFE_METHODS.contains(request.getMethod());
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
    Exchange exchange =
        isFirst && !isSafe(request)
            ? new Exchange(request, response, maxBody)
            : Exchange.of(request);
    if (exchange == null) {
      chain.doFilter(request, response);
      return;
    }
    if (request.getDispatcherType() == DispatcherType.FORWARD) {
      chain.doFilter(request, response);
      // The container takes no more output after a forward.
      exchange.response.sendHeldBack();
      return;
    }
    try {
      // A later dispatch brings the wrappers with it.
      chain.doFilter(isFirst ? exchange.request : request, isFirst ? exchange.response : response);
    } catch (IOException | ServletException | RuntimeException | Error error) {
      exchange.dispatched(request, error);
      throw error;
    }
    exchange.dispatched(request, null);
    exchange.response.sendHeldBack();
  }
}

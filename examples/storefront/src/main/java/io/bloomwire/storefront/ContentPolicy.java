package io.bloomwire.storefront;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Component;

/** Lets the page run its own scripts and WebAssembly, and nothing else. */
@Component
class ContentPolicy implements Filter {
  private static final String POLICY =
      "default-src 'self'; img-src data:; script-src 'self' 'wasm-unsafe-eval'";

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    ((HttpServletResponse) response).setHeader("Content-Security-Policy", POLICY);
    chain.doFilter(request, response);
  }
}

package io.bloomwire.spring;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.util.Assert;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/** Asks for admission just before a guarded handler runs, and notes whether it returned. */
final class GuardInterceptor implements HandlerInterceptor {
  private final Supplier<Rules> rules;
  private final Supplier<Admissions> admissions;

  GuardInterceptor(Supplier<Rules> rules, Supplier<Admissions> admissions) {
    this.rules = rules;
    this.admissions = admissions;
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws IOException, ServletException {
    if (GuardFilter.isSafe(request) || request.getDispatcherType() == DispatcherType.ERROR) {
      return true;
    }
    Exchange exchange = Exchange.of(request);
    var rule = rules.get().of(request, handler);
    if (rule.isEmpty() || (exchange != null && !exchange.begin(request))) {
      return true;
    }
    Assert.state(
        exchange != null, "a guarded handler needs the servlet filter bloomwireGuardFilter");
    try {
      return admissions.get().admit(request, exchange, rule.get());
    } catch (Refusal refusal) {
      refusal.send(response);
      return false;
    }
  }

  @Override
  public void postHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler, ModelAndView view) {
    Exchange exchange = Exchange.of(request);
    if (exchange != null && request.getDispatcherType() != DispatcherType.ERROR) {
      exchange.handlerReturned(request);
    }
  }
}

package io.bloomwire.storefront;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.util.WebUtils;

/** Gives a handler's {@link Shopper} argument from the session, which Redis holds. */
@Component
class Sessions implements HandlerMethodArgumentResolver, WebMvcConfigurer {
  private static final String SHOPPER = "shopper";

  private final Shoppers shoppers;

  Sessions(Shoppers shoppers) {
    this.shoppers = shoppers;
  }

  static void begin(HttpServletRequest request, Shopper shopper) {
    request.getSession().setAttribute(SHOPPER, shopper.id());
    request.changeSessionId();
  }

  /** Null for a stranger. */
  static Long shopperId(HttpServletRequest request) {
    return (Long) WebUtils.getSessionAttribute(request, SHOPPER);
  }

  static ResponseStatusException notJoined() {
    return new ResponseStatusException(HttpStatus.UNAUTHORIZED, "Join the shop first.");
  }

  @Override
  public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
    resolvers.add(this);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return parameter.getParameterType() == Shopper.class;
  }

  @Override
  public Shopper resolveArgument(
      MethodParameter parameter,
      ModelAndViewContainer container,
      NativeWebRequest request,
      WebDataBinderFactory binders) {
    return Optional.ofNullable(shopperId(request.getNativeRequest(HttpServletRequest.class)))
        .flatMap(shoppers::find)
        .orElseThrow(Sessions::notJoined);
  }
}

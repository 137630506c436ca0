package io.bloomwire.spring;

import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/** Tells a handler that failed from one whose result could not be written, which must not rerun. */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
final class ResultWatcher implements ResponseBodyAdvice<Object> {
  @Override
  public boolean supports(
      MethodParameter result, Class<? extends HttpMessageConverter<?>> converter) {
    return !result.hasMethodAnnotation(ExceptionHandler.class);
  }

  @Override
  public Object beforeBodyWrite(
      Object body,
      MethodParameter result,
      MediaType type,
      Class<? extends HttpMessageConverter<?>> converter,
      ServerHttpRequest request,
      ServerHttpResponse response) {
    if (request instanceof ServletServerHttpRequest servlet) {
      Exchange exchange = Exchange.of(servlet.getServletRequest());
      if (exchange != null) {
        exchange.resultSeen(servlet.getServletRequest());
      }
    }
    return body;
  }
}

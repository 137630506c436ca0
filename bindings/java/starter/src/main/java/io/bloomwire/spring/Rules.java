package io.bloomwire.spring;

import static org.springframework.core.annotation.AnnotatedElementUtils.findMergedAnnotation;

import io.bloomwire.spring.BloomwireProperties.Idempotency;
import io.bloomwire.spring.BloomwireProperties.NoRepeat;
import io.bloomwire.spring.BloomwireProperties.Rule;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodClassKey;
import org.springframework.http.server.RequestPath;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Finds a request's rule: on the method, else on its class, else among the path patterns. */
final class Rules {
  private final BloomwireProperties properties;
  private final List<PathPattern> paths;
  private final Map<MethodClassKey, Optional<Rule>> annotated = new ConcurrentHashMap<>();

  Rules(BloomwireProperties properties) {
    this.properties = properties;
    var parser = PathPatternParser.defaultInstance;
    paths =
        properties.noRepeat().paths().stream()
            .map(path -> parser.parse(parser.initFullPathPattern(path)))
            .toList();
  }

  Optional<Rule> of(HttpServletRequest request, Object handler) {
    Optional<Rule> rule = handler instanceof HandlerMethod method ? of(method) : Optional.empty();
    if (rule.isPresent() || paths.isEmpty()) {
      return rule;
    }
    var path =
        RequestPath.parse(request.getRequestURI(), request.getContextPath())
            .pathWithinApplication();
    boolean isListed = paths.stream().anyMatch(pattern -> pattern.matches(path));
    return isListed ? Optional.of(properties.noRepeat()) : rule;
  }

  Optional<Rule> of(HandlerMethod handler) {
    try {
      return annotated.computeIfAbsent(
          new MethodClassKey(handler.getMethod(), handler.getBeanType()),
          key -> read(handler.getMethod()).or(() -> read(handler.getBeanType())));
    } catch (IllegalArgumentException error) {
      throw new IllegalStateException(handler + ": " + error.getMessage(), error);
    }
  }

  private Optional<Rule> read(AnnotatedElement element) {
    return Optional.ofNullable(findMergedAnnotation(element, Idempotent.class))
        .map(this::idempotency)
        .or(
            () ->
                Optional.ofNullable(findMergedAnnotation(element, NoRepeatSubmit.class))
                    .map(this::noRepeat));
  }

  private Rule idempotency(Idempotent given) {
    Idempotency usual = properties.idempotent();
    return new Idempotency(time(given.keep(), usual.keep()), usual.maxReplay());
  }

  private Rule noRepeat(NoRepeatSubmit given) {
    NoRepeat usual = properties.noRepeat();
    return new NoRepeat(
        List.of(),
        time(given.window(), usual.window()),
        given.header().isEmpty() ? usual.header() : given.header(),
        flag(given.required(), usual.required()),
        flag(given.allowStrangers(), usual.allowStrangers()),
        given.status() == 0 ? usual.status() : given.status(),
        given.message().isEmpty() ? usual.message() : given.message());
  }

  private static boolean flag(boolean[] given, boolean usual) {
    return given.length == 0 ? usual : given[0];
  }

  private static Duration time(String given, Duration usual) {
    return given.isEmpty() ? usual : DurationStyle.detectAndParse(given);
  }
}

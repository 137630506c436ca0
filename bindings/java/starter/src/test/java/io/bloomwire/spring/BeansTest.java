package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.Guard;
import io.bloomwire.Params;
import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;

class BeansTest extends OnApp {
  private final String key = App.id();

  /** Authenticates in an interceptor, and switches off Boot's own MVC configuration. */
  static class Custom extends WebMvcConfigurationSupport {
    @Override
    protected void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(
          new HandlerInterceptor() {
            @Override
            public boolean preHandle(
                HttpServletRequest request, HttpServletResponse response, Object handler) {
              request.setAttribute("account", request.getHeader("Account"));
              return true;
            }
          });
    }

    @Bean
    Callers callers() {
      return request -> (String) request.getAttribute("account");
    }

    @Bean
    Guard guard() {
      return Guard.local();
    }

    @Bean
    Supplier<Iterable<String>> productIds() {
      return () -> List.of("a", "b");
    }
  }

  @RestController
  static class Mistaken {
    @NoRepeatSubmit(window = "10")
    @PostMapping("/mistaken")
    void mistaken() {}
  }

  static class Service {
    @Idempotent
    void pay() {}
  }

  @Override
  App start() {
    return new App(
        List.of(Custom.class),
        "bloomwire.filters.products.capacity=1000",
        "bloomwire.filters.products.error-rate=0.0001",
        "bloomwire.filters.products.shards=2",
        "bloomwire.filters.products.ttl=1h",
        "bloomwire.filters.products.source=productIds",
        "bloomwire.filters.products.key=" + key,
        "bloomwire.filters.seenUrls.capacity=100");
  }

  @Test
  void theApplicationsOwnCallersAndGuardAreUsed() {
    var call = app.post("/pay/1").key("1");
    call.with("Account", "ann").ran(201);
    call.with("Account", "bea").ran(201);
    assertEquals("run 1", call.with("Account", "ann").replayed(201).body());
    assertEquals(Set.of(), app.keys());
  }

  @Test
  void aFilterIsABeanWithItsSettings() {
    var products = app.context.getBean("products", RedisFilter.class);
    assertEquals(key, products.name());
    assertEquals(Params.plan(1000, 0.0001, 2).blocks(), products.params().blocks());
    assertEquals(2, products.params().shards());
    assertEquals(2, app.context.getBeansOfType(RedisFilter.class).size());
    assertThrows(IllegalArgumentException.class, () -> filters().get("typo"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ":shard:1"})
  void aLostFilterComesBackFromItsSource(String shard) {
    assertTrue(app.redis.delete(key + shard));
    assertThrows(RedisFilterException.Missing.class, () -> filters().get("products").stats());
    var reopened = filters().reopen("products");
    assertSame(reopened, filters().get("products"));
    assertTrue(reopened.contains("a") && reopened.contains("b") && !reopened.contains("c"));
    assertTrue(reopened.stats() != null && reopened.ttl().isPresent());
  }

  @Test
  void aLostFilterWithNoSourceIsNotMadeEmpty() {
    filters().get("seenUrls").delete();
    assertThrows(RedisFilterException.Missing.class, () -> filters().reopen("seenUrls"));
  }

  private RedisFilters filters() {
    return app.context.getBean(RedisFilters.class);
  }

  @Test
  void anAnnotationThatWouldGuardNothingStopsTheStart() {
    var error = assertThrows(IllegalStateException.class, () -> new App(List.of(Service.class)));
    assertTrue(error.getMessage().contains("Service: @Idempotent"), error::getMessage);
    String webFlux = "spring.main.web-application-type=reactive";
    error = assertThrows(IllegalStateException.class, () -> new App(List.of(), webFlux));
    assertTrue(error.getMessage().contains("Shop: @Idempotent"), error::getMessage);
  }

  @Test
  void aBadAnnotationStopsTheStart() {
    var error = assertThrows(IllegalStateException.class, () -> new App(List.of(Mistaken.class)));
    assertTrue(error.getMessage().matches(".*mistaken.*window must be.*"), error::getMessage);
  }
}

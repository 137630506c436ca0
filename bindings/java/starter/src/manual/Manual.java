package manual;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Starts the application that test-manual.sh makes of docs/spring.md, and uses each sample. */
@SpringBootApplication
class Manual {
  record Cart(int items) {}

  record Order(int number) {}

  record Product(long id) {}

  /** The samples' free name, which notes what reaches it. */
  @RestController
  static class Shop {
    final List<String> calls = new ArrayList<>();

    void like(long id) {
      calls.add("like " + id);
    }

    Order checkout(Cart cart) {
      calls.add("checkout " + cart.items());
      return new Order(calls.size());
    }

    List<Long> productIds() {
      return List.of(7L);
    }

    Optional<Product> find(long id) {
      calls.add("find " + id);
      return Optional.of(new Product(id));
    }

    @PostMapping("/comments/new")
    void comment() {
      calls.add("comment");
    }
  }

  @Bean
  Filter signIn() {
    return (request, response, chain) -> {
      request.setAttribute("accountId", ((HttpServletRequest) request).getHeader("Account"));
      chain.doFilter(request, response);
    };
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(Manual.class, args)) {
      String port = context.getEnvironment().getProperty("local.server.port");
      var client = RestClient.create("http://127.0.0.1:" + port);
      for (String path : List.of("/posts/1/like", "/comments/new")) {
        expect("200", send(client, HttpMethod.POST, path));
        expect("409.*", send(client, HttpMethod.POST, path));
      }
      for (int time = 0; time < 2; time++) {
        expect("200.\"number\":3.", send(client, HttpMethod.POST, "/orders"));
      }
      expect("200.\"id\":7.", send(client, HttpMethod.GET, "/products/7"));
      expect("404", send(client, HttpMethod.GET, "/products/8"));
      expect(
          "like 1, comment, checkout 2, find 7",
          String.join(", ", context.getBean(Shop.class).calls));
      expect("true", "" + context.getBean(StringRedisTemplate.class).hasKey("shop:products"));
    }
  }

  /** Gives the status and the body. */
  private static String send(RestClient client, HttpMethod method, String path) {
    return client
        .method(method)
        .uri(path)
        .header("Account", "ann")
        .header("Idempotency-Key", "1")
        .contentType(MediaType.APPLICATION_JSON)
        .body(new Cart(2))
        .exchange(
            (request, response) ->
                response.getStatusCode().value() + new String(response.getBody().readAllBytes()));
  }

  private static void expect(String pattern, String found) {
    Assert.state(found.matches(pattern), () -> "expected " + pattern + ", not " + found);
  }
}

package io.bloomwire.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The shop on an embedded server, with a namespace of its own in the Redis of with_redis. */
final class App implements AutoCloseable {
  static final int REDIS_PORT = Integer.parseInt(System.getenv("REDIS_PORT"));
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String SECURITY =
      Stream.of(
              "autoconfigure.security.servlet.SecurityAutoConfiguration",
              "security.autoconfigure.SecurityAutoConfiguration",
              "security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration",
              "security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration",
              "security.autoconfigure.UserDetailsServiceAutoConfiguration")
          .map("org.springframework.boot."::concat)
          .collect(Collectors.joining(","));

  final ConfigurableApplicationContext context;
  final Shop shop;
  final StringRedisTemplate redis;
  final int port;

  App(List<Class<?>> extras, String... settings) {
    var application = new SpringApplication(Shop.class);
    application.addPrimarySources(extras);
    application.setDefaultProperties(
        Map.of(
            "server.address",
            "127.0.0.1",
            "server.port",
            0,
            "server.shutdown",
            "immediate",
            "spring.main.banner-mode",
            "off",
            "logging.level.root",
            "off",
            "spring.data.redis.host",
            "127.0.0.1",
            "spring.data.redis.port",
            REDIS_PORT,
            "spring.data.redis.repositories.enabled",
            false,
            "spring.autoconfigure.exclude",
            extras.contains(SecuredTest.Security.class) ? "" : SECURITY,
            "bloomwire.namespace",
            id()));
    context = application.run(Stream.of(settings).map("--"::concat).toArray(String[]::new));
    shop = context.getBean(Shop.class);
    redis = context.getBean(StringRedisTemplate.class);
    port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  static String id() {
    return UUID.randomUUID().toString();
  }

  static String basic(String user) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8));
  }

  Call stranger(String path) {
    return new Call(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .POST(HttpRequest.BodyPublishers.noBody()));
  }

  /** From a new user, with a new key. */
  Call post(String path) {
    return stranger(path).with("Authorization", basic(id())).key(id());
  }

  Set<String> keys() {
    return redis.keys(context.getBean(BloomwireProperties.class).namespace() + ":*");
  }

  /** Starts a request, and returns when its handler waits at the gate. */
  CompletableFuture<HttpResponse<String>> hold(Call call) {
    int before = shop.runs.get();
    var response = call.with("Do", "wait").start();
    until(() -> shop.runs.get() > before);
    return response;
  }

  void openGate() {
    shop.gate.complete(null);
    shop.gate = new CompletableFuture<>();
  }

  static void until(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, "the condition never held");
      LockSupport.parkNanos(10_000_000);
    }
  }

  static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  @Override
  public void close() {
    openGate();
    context.close();
  }

  record Call(HttpRequest.Builder request) {
    Call with(String header, String value) {
      return new Call(request.copy().setHeader(header, value));
    }

    Call key(String key) {
      return with("Idempotency-Key", key);
    }

    Call body(String type, String body) {
      return with("Content-Type", type).method("POST", body);
    }

    Call method(String method, String body) {
      return new Call(request.copy().method(method, HttpRequest.BodyPublishers.ofString(body)));
    }

    Call to(App app, String path) {
      return new Call(request.copy().uri(URI.create("http://127.0.0.1:" + app.port + path)));
    }

    <T> CompletableFuture<HttpResponse<T>> start(HttpResponse.BodyHandler<T> reader) {
      return HTTP.sendAsync(request.timeout(Duration.ofSeconds(30)).build(), reader);
    }

    CompletableFuture<HttpResponse<String>> start() {
      return start(HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> expect(int status) {
      var response = start().join();
      assertEquals(status, response.statusCode(), response.body());
      return response;
    }

    int status() {
      return start().join().statusCode();
    }

    /** After a forward or a bare async start, the client may see the end before that. */
    Call onceSettled() {
      until(() -> header(start().join(), "Retry-After") == null);
      return this;
    }

    String refused(int status) {
      var response = expect(status);
      assertTrue(header(response, "Content-Type").startsWith("application/problem+json"));
      assertTrue(response.body().contains("\"status\":" + status), response.body());
      return response.body();
    }

    HttpResponse<String> replayed(int status) {
      var response = expect(status);
      assertEquals("true", header(response, "Idempotent-Replayed"));
      return response;
    }

    HttpResponse<String> ran(int status) {
      var response = expect(status);
      assertEquals(null, header(response, "Idempotent-Replayed"));
      return response;
    }
  }
}

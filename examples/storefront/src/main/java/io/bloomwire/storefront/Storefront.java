package io.bloomwire.storefront;

import io.bloomwire.spring.Callers;
import io.lettuce.core.ClientOptions.DisconnectedBehavior;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A small shop that uses a filter, the guard and the starter's annotations. */
@SpringBootApplication(proxyBeanMethods = false)
public class Storefront {
  public static void main(String[] args) {
    SpringApplication.run(Storefront.class, args);
  }

  /** Fills the filter that application.yaml names, at first and after a loss. */
  @Bean
  Supplier<List<Long>> productIds(JdbcClient database) {
    return () -> database.sql("SELECT id FROM products").query(Long.class).list();
  }

  /** Keeps each shopper's repeats and idempotency keys apart from everyone else's. */
  @Bean
  Callers callers() {
    return request ->
        Optional.ofNullable(Sessions.shopperId(request))
            .orElseThrow(Sessions::notJoined)
            .toString();
  }

  /** With Redis down, Lettuce would otherwise hold each command until it times out. */
  @Bean
  LettuceClientOptionsBuilderCustomizer failFast() {
    return options -> options.disconnectedBehavior(DisconnectedBehavior.REJECT_COMMANDS);
  }

  @EventListener
  void announce(WebServerInitializedEvent event) {
    System.out.println("The shop is at http://127.0.0.1:" + event.getWebServer().getPort() + "/");
  }
}

package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.csrf.CsrfTokenRequestAttributeHandler;

class SecuredTest extends Cases {
  static class Security {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.authenticationManager(
              given -> {
                if (!"pw".equals(given.getCredentials())) {
                  throw new BadCredentialsException("wrong password");
                }
                return UsernamePasswordAuthenticationToken.authenticated(
                    given.getName().strip(), null, List.of());
              })
          .httpBasic(Customizer.withDefaults())
          .authorizeHttpRequests(rules -> rules.anyRequest().permitAll())
          .csrf(
              csrf ->
                  csrf.csrfTokenRepository(new CookieCsrfTokenRepository())
                      .csrfTokenRequestHandler(new CsrfTokenRequestAttributeHandler())
                      .requireCsrfProtectionMatcher(request -> request.getHeader("Csrf") != null))
          .build();
    }
  }

  @Override
  App start() {
    return new App(List.of(Security.class));
  }

  @Test
  void theUserCountsAndNotTheCredentials() {
    var call = app.post("/pay/1");
    call.with("Authorization", App.basic("bea")).ran(201);
    call.with("Authorization", App.basic("bea ")).replayed(201);
    call.with("Authorization", App.basic("bea:wrong")).ran(401);
  }

  @Test
  void aFormThatTheCsrfFilterHasReadStillCounts() {
    var call = app.post("/form").with("Csrf", "on").with("Cookie", "XSRF-TOKEN=t");
    assertEquals("a", call.body(FORM, "_csrf=t&name=a").ran(200).body());
    assertEquals("b", call.body(FORM, "_csrf=t&name=b").ran(200).body());
    call.body(FORM, "_csrf=t&name=a").refused(409);
  }
}

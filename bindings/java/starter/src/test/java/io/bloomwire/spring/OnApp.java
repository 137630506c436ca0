package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.SpringApplication;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnApp {
  App app;

  abstract App start() throws IOException;

  @BeforeAll
  void startApp() throws IOException {
    assertEquals(
        System.getProperty("boot.version"),
        SpringApplication.class.getPackage().getImplementationVersion());
    app = start();
  }

  @AfterEach
  void reset() {
    app.openGate();
    app.shop.runs.set(0);
  }

  @AfterAll
  void stopApp() {
    app.close();
  }

  void ranTimes(int times) {
    assertEquals(times, app.shop.runs.get());
  }
}

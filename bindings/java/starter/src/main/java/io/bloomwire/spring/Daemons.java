package io.bloomwire.spring;

import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Makes threads that do not keep the process alive. */
final class Daemons extends CustomizableThreadFactory {
  private static final long serialVersionUID = 1;

  Daemons(String prefix) {
    super(prefix);
    setDaemon(true);
  }
}

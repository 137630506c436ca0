package io.bloomwire.spring;

import io.bloomwire.Guard;
import jakarta.servlet.DispatcherType;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.AbstractHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Makes {@link NoRepeatSubmit} and {@link Idempotent} work in Spring MVC. */
@AutoConfiguration(after = BloomwireAutoConfiguration.class)
@ConditionalOnClass(DispatcherServlet.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class BloomwireWebAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  Callers bloomwireCallers() {
    return new DefaultCallers();
  }

  @Bean
  Leases bloomwireLeases(Guard guard, BloomwireProperties properties) {
    return new Leases(guard, properties.lease(), properties.timeout());
  }

  @Bean
  Rules bloomwireRules(BloomwireProperties properties) {
    return new Rules(properties);
  }

  /** A bad annotation stops the start, and not its first request. */
  @Bean
  SmartInitializingSingleton bloomwireAnnotationCheck(
      Rules rules, ObjectProvider<RequestMappingHandlerMapping> mappings) {
    return () -> mappings.forEach(each -> each.getHandlerMethods().values().forEach(rules::of));
  }

  @Bean
  Admissions bloomwireAdmissions(
      Leases leases, Callers callers, Environment environment, BeanFactory beans) {
    var packages =
        AutoConfigurationPackages.has(beans) ? AutoConfigurationPackages.get(beans) : List.of("");
    String application = environment.getProperty("spring.application.name", packages.get(0));
    return new Admissions(leases, callers, application);
  }

  @Bean
  ResultWatcher bloomwireResultWatcher() {
    return new ResultWatcher();
  }

  /** After every filter that asks for a place, such as those that decode bodies. */
  @Bean
  FilterRegistrationBean<GuardFilter> bloomwireGuardFilter(BloomwireProperties properties) {
    var registration =
        new FilterRegistrationBean<>(new GuardFilter((int) properties.maxBody().toBytes()));
    registration.setDispatcherTypes(
        DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.FORWARD);
    return registration;
  }

  /**
   * Adds the interceptor after the application's own, which may authenticate. A WebMvcConfigurer
   * would be ignored, without a word, where the application extends WebMvcConfigurationSupport.
   */
  @Bean
  static InstantiationAwareBeanPostProcessor bloomwireInterceptorInstaller(
      ObjectProvider<Rules> rules, ObjectProvider<Admissions> admissions) {
    var interceptor =
        new GuardInterceptor(
            SingletonSupplier.of(rules::getObject), SingletonSupplier.of(admissions::getObject));
    return new InstantiationAwareBeanPostProcessor() {
      @Override
      public boolean postProcessAfterInstantiation(Object bean, String name) {
        if (bean instanceof AbstractHandlerMapping mapping) {
          mapping.setInterceptors(interceptor); // This appends.
        }
        return true;
      }
    };
  }
}

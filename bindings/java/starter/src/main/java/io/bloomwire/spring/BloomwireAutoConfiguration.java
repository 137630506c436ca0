package io.bloomwire.spring;

import io.bloomwire.Guard;
import io.bloomwire.RedisFilter;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionBuilder;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Controller;

/** Provides the guard and the named filters, on the application's own Redis connection. */
@AutoConfiguration
@EnableConfigurationProperties(BloomwireProperties.class)
public final class BloomwireAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  Guard bloomwireGuard(RedisConnectionFactory redis, BloomwireProperties properties) {
    return new Guard(redis, properties.namespace());
  }

  @Bean
  RedisFilters bloomwireFilters(BloomwireProperties properties, BeanFactory beans) {
    return new RedisFilters(properties.filters(), beans);
  }

  @Bean
  static StrayAnnotations bloomwireServiceCheck() {
    return new StrayAnnotations(
        type -> !AnnotatedElementUtils.hasAnnotation(type, Controller.class));
  }

  @Bean
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static StrayAnnotations bloomwireWebFluxCheck() {
    return new StrayAnnotations(type -> true);
  }

  @Bean
  static BeanDefinitionRegistryPostProcessor bloomwireFilterBeans(Environment environment) {
    var properties = Binder.get(environment).bindOrCreate("bloomwire", BloomwireProperties.class);
    return registry -> {
      for (String name : properties.filters().keySet()) {
        var definition =
            BeanDefinitionBuilder.rootBeanDefinition(RedisFilter.class)
                .setFactoryMethodOnBean("get", "bloomwireFilters")
                .addConstructorArgValue(name);
        registry.registerBeanDefinition(name, definition.getBeanDefinition());
      }
    };
  }
}

package io.bloomwire.spring;

import java.lang.reflect.AnnotatedElement;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Stops the start if an annotation stands where it would guard nothing. */
record StrayAnnotations(Predicate<Class<?>> isUnguarded) implements BeanFactoryPostProcessor {
  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    for (String name : beans.getBeanDefinitionNames()) {
      Class<?> type = beans.getType(name, false);
      // An interface may be a client that shares its declarations with a controller.
      if (type == null || type.isInterface() || type.getName().startsWith("org.springframework.")) {
        continue;
      }
      Class<?> own = ClassUtils.getUserClass(type);
      Assert.state(
          !(isUnguarded.test(own) && hasAnnotation(own)),
          () ->
              own.getName()
                  + ": @Idempotent and @NoRepeatSubmit guard only Spring MVC's controllers."
                  + " Elsewhere, call the Guard bean");
    }
  }

  private static boolean hasAnnotation(Class<?> type) {
    try {
      return isMarked(type)
          || Stream.of(type.getDeclaredMethods()).anyMatch(StrayAnnotations::isMarked);
    } catch (NoClassDefFoundError ofAnOptionalLibrary) {
      return false;
    }
  }

  private static boolean isMarked(AnnotatedElement element) {
    return element.isAnnotationPresent(Idempotent.class)
        || element.isAnnotationPresent(NoRepeatSubmit.class);
  }
}

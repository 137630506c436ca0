/** The Spring Boot starter: duplicate submissions are stopped, and filters in Redis are beans. */
package io.bloomwire.spring;

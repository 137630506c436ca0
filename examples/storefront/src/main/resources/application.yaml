server:
  address: 127.0.0.1
  servlet.session.cookie:
    name: storefront
    http-only: true
    same-site: strict

spring:
  application.name: storefront
  main.banner-mode: "off"
  mvc.problemdetails.enabled: true
  session.timeout: 1d
  sql.init:
    mode: always
    encoding: UTF-8
  data.redis:
    host: 127.0.0.1
    port: ${REDIS_PORT}
    timeout: 5s
    repositories.enabled: false
  jackson:
    deserialization.accept-float-as-int: false
    factory.constraints.read.max-document-length: 65536

bloomwire.filters.products:
  key: products
  capacity: 12000
  error-rate: 0.01
  source: productIds

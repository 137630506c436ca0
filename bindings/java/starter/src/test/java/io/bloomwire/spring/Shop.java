package io.bloomwire.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Handlers that count their runs. Headers, which are no part of a key, make them wait or fail. */
@EnableAutoConfiguration
@RestController
class Shop {
  final AtomicInteger runs = new AtomicInteger();
  volatile CompletableFuture<Void> gate = new CompletableFuture<>();

  private String run(HttpServletRequest request) {
    return run(request.getHeader("Do"));
  }

  private String run(String order) {
    int run = runs.incrementAndGet();
    switch (String.valueOf(order)) {
      case "wait" -> gate.join();
      case "throw" -> throw new IllegalStateException("unhandled");
      case "throw-handled" -> throw new ArithmeticException();
      case "throw-forwarded" -> throw new NegativeArraySizeException();
      default -> {}
    }
    return "run " + run;
  }

  @ExceptionHandler
  String handled(ArithmeticException error) {
    return "sorry";
  }

  @ExceptionHandler
  ModelAndView forwarded(NegativeArraySizeException error) {
    return new ModelAndView("forward:/sorry");
  }

  @PostMapping("/sorry")
  String sorry() {
    return "sorry";
  }

  /** It asks for no place, and so follows the starter's, as most filters that log bodies do. */
  @Bean
  Filter bodyReader() {
    return (request, response, chain) -> {
      if (((HttpServletRequest) request).getHeader("Filter") != null) {
        request.setAttribute("body", request.getReader().readLine());
      }
      chain.doFilter(request, response);
    };
  }

  @NoRepeatSubmit(allowStrangers = true)
  @PostMapping("/contact")
  String contact(HttpServletRequest request) {
    return run(request);
  }

  @NoRepeatSubmit
  @RequestMapping("/like/{id}")
  String like(HttpServletRequest request) {
    return run(request);
  }

  @NoRepeatSubmit(window = "300ms")
  @PostMapping("/brief")
  String brief(HttpServletRequest request) {
    return run(request);
  }

  @NoRepeatSubmit(header = "Nonce", required = true, status = 429, message = "请勿\"重复\"<b>\\")
  @PostMapping("/custom")
  String custom(HttpServletRequest request) {
    return run(request);
  }

  @PostMapping({"/listed/{id}", "/open"})
  String unannotated(HttpServletRequest request) {
    return run(request);
  }

  @Idempotent
  @RequestMapping("/pay/{id}")
  ResponseEntity<String> pay(HttpServletRequest request) {
    return ResponseEntity.status(
            request.getHeader("Status") == null ? 201 : request.getIntHeader("Status"))
        .header("Location", "/orders/1")
        .header("Set-Cookie", "secret=1")
        .body(run(request));
  }

  @NoRepeatSubmit
  @PostMapping("/json")
  Map<String, Object> json(@RequestBody Map<String, Object> body) {
    return body;
  }

  @NoRepeatSubmit
  @RequestMapping("/form")
  String form(@RequestParam List<String> name) {
    return String.join("|", name);
  }

  @NoRepeatSubmit
  @PostMapping("/raw")
  String raw(HttpServletRequest request) throws IOException {
    return request.getReader().readLine();
  }

  @NoRepeatSubmit
  @PostMapping("/upload")
  String upload(@RequestParam String title, @RequestParam MultipartFile file) throws IOException {
    return title + "|" + new String(file.getBytes(), UTF_8);
  }

  @Idempotent
  @PostMapping("/large/{size}")
  ResponseEntity<String> large(@PathVariable int size, HttpServletRequest request) {
    run(request);
    return ResponseEntity.created(URI.create("/orders/2")).body("x".repeat(size));
  }

  @Idempotent
  @PostMapping("/writer")
  void writer(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.setContentType("text/plain;charset=UTF-16BE");
    try (var writer = response.getWriter()) {
      writer.print("é😀 " + run(request));
    }
  }

  @Idempotent
  @PostMapping("/declined")
  void declined(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.sendError(402, run(request));
  }

  @Idempotent
  @PostMapping("/redirect")
  ModelAndView redirect(HttpServletRequest request) {
    run(request);
    return new ModelAndView("redirect:/orders/3");
  }

  @Idempotent
  @PostMapping("/forward")
  ModelAndView forward() {
    return new ModelAndView("forward:/like/forwarded");
  }

  @Idempotent
  @PostMapping("/to/large/{size}")
  ModelAndView toLarge(@PathVariable int size) {
    return new ModelAndView("forward:/large/" + size);
  }

  @NoRepeatSubmit
  @PostMapping("/to-form")
  ModelAndView toForm() {
    return new ModelAndView("forward:/form?name=q");
  }

  @PostMapping("/alias/{id}")
  ModelAndView alias() {
    return new ModelAndView("forward:/pay/aliased");
  }

  @Idempotent
  @PostMapping("/written/{size}")
  void written(@PathVariable int size, HttpServletResponse response) throws IOException {
    response.setStatus(201);
    response.setContentLength(size);
    response.getWriter().print("x".repeat(size));
  }

  @Idempotent
  @PostMapping("/raw-async")
  void rawAsync(HttpServletRequest request, HttpServletResponse response) {
    request.startAsync().dispatch("/open");
  }

  @Idempotent
  @PostMapping("/session")
  String session(HttpServletRequest request) {
    request.getSession();
    return run(request);
  }

  @Idempotent
  @PostMapping("/unwritable")
  Supplier<String> unwritable(HttpServletRequest request) {
    run(request);
    return new Unwritable();
  }

  public static class Unwritable implements Supplier<String> {
    @Override
    public String get() {
      throw new IllegalStateException("unwritable");
    }

    public String getValue() {
      return get();
    }
  }

  @Idempotent
  @PostMapping("/async")
  Callable<String> async(HttpServletRequest request) {
    String order = request.getHeader("Do");
    return () -> run(order);
  }

  @Idempotent
  @PostMapping("/stream")
  StreamingResponseBody stream(HttpServletRequest request) {
    String order = request.getHeader("Do");
    return out -> out.write(run(order).getBytes(UTF_8));
  }

  @Idempotent
  @PostMapping("/events")
  SseEmitter events(HttpServletRequest request) throws IOException {
    var events = new SseEmitter();
    events.send(run(request));
    gate.thenRun(events::complete);
    return events;
  }

  @Idempotent
  @PostMapping("/timeout")
  DeferredResult<String> timeout(HttpServletRequest request) {
    run(request);
    return new DeferredResult<>(1L);
  }
}

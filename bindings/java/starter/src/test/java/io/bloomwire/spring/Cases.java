package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold with and without Spring Security. */
abstract class Cases extends OnApp {
  static final String FORM = "application/x-www-form-urlencoded";
  static final String JSON = "application/json";

  @ParameterizedTest
  @ValueSource(strings = {"/like/1", "/pay/1"})
  void sixtyFourAtOnceRunOnce(String path) {
    var call = app.post(path).with("Do", "wait");
    var responses = Stream.generate(call::start).limit(64).toList();
    App.until(
        () ->
            responses.stream().filter(CompletableFuture::isDone).count() == 63
                && app.shop.runs.get() > 0);
    app.openGate();
    assertEquals(63, responses.stream().filter(each -> each.join().statusCode() == 409).count());
    ranTimes(1);
  }

  @Test
  void theSecondOfAbaIsStopped() {
    var call = app.post("/like/1");
    call.body(JSON, "1").ran(200);
    call.body(JSON, "2").ran(200);
    call.body(JSON, "1").refused(409);
    ranTimes(2);
  }

  @ParameterizedTest
  @CsvSource({"/like/,200", "/pay/,201"})
  void oneKeyRunsForEachUserRouteAndMethod(String route, int status) {
    var call = app.post(route + 1);
    call.ran(status);
    call.with("Authorization", App.basic(App.id())).ran(status);
    call.to(app, route + 2).ran(status);
    call.method("PUT", "").ran(status);
    call.to(app, route + "ab").key("c").with("Submit-Token", "c").ran(status);
    call.to(app, route + "a").key("bc").with("Submit-Token", "bc").ran(status);
    ranTimes(6);
  }

  @ParameterizedTest
  @CsvSource({"/like/1,200", "/pay/1,201", "/async,200", "/stream,200"})
  void aRetryRunsAtOnceAfterAThrow(String path, int status) {
    var call = app.post(path);
    call.with("Do", "throw").ran(500);
    assertEquals("sorry", call.with("Do", "throw-handled").ran(200).body());
    assertEquals("run 3", call.ran(status).body());
    call.status();
    ranTimes(3);
  }

  @Test
  void noKeyIsRefused() {
    var call = app.stranger("/pay/1").with("Authorization", App.basic("ann"));
    call.refused(400);
    for (String key : List.of("", "\"\"", "\"", "\"open", "k".repeat(256))) {
      call.key(key).refused(400);
    }
    new App.Call(call.key("a").request().header("Idempotency-Key", "b")).refused(400);
    ranTimes(0);
  }

  @Test
  void aReplayHasTheStatusAndBodyAndNoCookies() {
    var call = app.post("/pay/1");
    var first = call.key("a\"b").ran(201);
    var replay = call.key("\"a\\\"b\"").replayed(201);
    assertEquals("run 1", replay.body());
    assertEquals("/orders/1", App.header(replay, "Location"));
    assertEquals(App.header(first, "Content-Type"), App.header(replay, "Content-Type"));
    assertEquals("secret=1", App.header(first, "Set-Cookie"));
    assertEquals(null, App.header(replay, "Set-Cookie"));
  }

  @Test
  void anotherRequestUnderOneKeyIsRefusedAndNotQuoted() {
    var call = app.post("/pay/1").key("<script>\"");
    call.ran(201);
    assertFalse(call.body(JSON, "<script>").refused(422).contains("script"));
    call.to(app, "/pay/1?more").refused(422);
    ranTimes(1);
  }

  @Test
  void jsonArrivesWhole() {
    String json = "{\"a\":\"é😀" + "x".repeat(100_000) + "\"}";
    var call = app.post("/json").body(JSON, json);
    assertEquals(json, call.ran(200).body().replace("\\uD83D\\uDE00", "😀"));
    call.refused(409);
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PUT"})
  void aFormArrivesWhole(String method) {
    var call = app.post("/form?name=q").with("Content-Type", FORM);
    assertEquals("q|é &|b", call.method(method, "name=%C3%A9+%26&&flag&name=b").ran(200).body());
    call.method(method, "name=%C3%A9+%26&&flag&name=b").refused(409);
    assertEquals("q|c", call.method(method, "name=c").ran(200).body());
  }

  @Test
  void aFormsOwnBytesArriveToo() {
    assertEquals("b=%41&a", app.post("/raw").body(FORM, "b=%41&a").ran(200).body());
    app.post("/form").body(FORM, "name=%zz").refused(400);
  }

  @Test
  void multipartArrivesWholeAndIsKnownUnderAnotherBoundary() {
    var call = app.post("/upload");
    String file = "é".repeat(50_000);
    assertEquals("hi|" + file, upload(call, file).ran(200).body());
    upload(call, file).refused(409);
    upload(call, file.replaceFirst("é$", "è")).ran(200);
  }

  private static App.Call upload(App.Call call, String file) {
    String boundary = App.id();
    String body =
        """
        --%1$s\r
        Content-Disposition: form-data; name="title"\r
        \r
        hi\r
        --%1$s\r
        Content-Disposition: form-data; name="file"; filename="a.txt"\r
        \r
        %2$s\r
        --%1$s--\r
        """;
    return call.body("multipart/form-data; boundary=" + boundary, body.formatted(boundary, file));
  }

  @Test
  void aStrangerNeedsARandomTokenAndNeverStopsAnother() {
    var call = app.stranger("/like/1");
    for (var each :
        List.of(
            call,
            call.with("Submit-Token", "undefined"),
            call.with("Authorization", "Bearer null"))) {
      assertTrue(each.refused(400).contains("Submit-Token"));
      each.to(app, "/contact").ran(200);
      each.to(app, "/contact").ran(200);
    }
    ranTimes(6);
    var form = call.body(FORM, "Submit-Token=" + App.id());
    form.ran(200);
    form.refused(409);
    call.with("Submit-Token", App.id()).ran(200);
    var clicked = call.with("Submit-Token", App.id());
    clicked.ran(200);
    clicked.refused(409);
  }

  @Test
  void aStrangersReplayNeedsARandomKeyAndTheSameClient() {
    app.stranger("/pay/1").key("1798890000000").refused(400);
    var call = app.stranger("/pay/1").key(App.id());
    call.ran(201);
    call.replayed(201);
    call.with("User-Agent", "another").refused(422);
    call.with("Authorization", App.basic("ann")).ran(201);
  }

  @Test
  void aSessionIsACallerAndTheRequestThatBeganItIsStillKnown() {
    var call = app.stranger("/session").key(App.id());
    String cookie = App.header(call.ran(200), "Set-Cookie").split(";")[0];
    call.with("Cookie", cookie).replayed(200);
    var like = app.stranger("/like/1").with("Cookie", cookie);
    like.ran(200);
    like.refused(409);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/async", "/stream"})
  void anAsyncHandlerHoldsItsClaimAndIsReplayed(String path) {
    var call = app.post(path);
    var first = app.hold(call);
    call.refused(409);
    app.openGate();
    assertEquals("run 1", first.join().body());
    assertEquals("run 1", call.replayed(200).body());
  }

  @ParameterizedTest
  @ValueSource(strings = {"/large/", "/written/", "/to/large/"})
  void aResponseAndItsReplayKeepTheirLength(String route) {
    for (int size : List.of(1, 8192, 100_000)) {
      var call = app.post(route + size);
      var first = call.ran(201);
      var retry = route.startsWith("/to/") ? call.onceSettled() : call;
      for (var response : List.of(first, retry.replayed(201))) {
        assertEquals("" + size, App.header(response, "Content-Length"));
        assertEquals("x".repeat(size), response.body());
      }
    }
  }

  @Test
  void aForwardAddsToAFormsFields() {
    assertEquals("q|a", app.post("/to-form").body(FORM, "name=a").ran(200).body());
  }

  @Test
  void pathsThatForwardToOneHandlerAreApart() {
    var call = app.post("/alias/1");
    call.ran(201);
    call.to(app, "/alias/2").ran(201);
    call.onceSettled().replayed(201);
    call.to(app, "/alias/1?more").refused(422);
  }

  @Test
  void aFailureWhoseErrorPageIsAForwardMayBeRetried() {
    var call = app.post("/pay/1");
    call.with("Do", "throw-forwarded").ran(200);
    assertEquals("run 2", call.onceSettled().replayed(201).body());
  }

  @Test
  void aBodyThatALaterFilterHasReadStillCounts() {
    var call = app.post("/pay/1").with("Filter", "read");
    call.body(JSON, "1").ran(201);
    call.body(JSON, "1").replayed(201);
    call.body(JSON, "2").refused(422);
  }

  @Test
  void aBodyThatWentPastTheCopyIsNotReplayedAsEmpty() {
    var call = app.post("/raw-async");
    assertEquals("run 1", call.ran(200).body());
    assertEquals("true", App.header(call.onceSettled().replayed(200), "Idempotent-Body-Omitted"));
  }

  @Test
  void anErrorPageAndARedirectAreReplayed() {
    var declined = app.post("/declined");
    declined.ran(402);
    assertTrue(declined.replayed(402).body().contains("Payment Required"));
    var redirect = app.post("/redirect");
    assertEquals(
        App.header(redirect.ran(302), "Location"), App.header(redirect.replayed(302), "Location"));
    ranTimes(2);
  }
}

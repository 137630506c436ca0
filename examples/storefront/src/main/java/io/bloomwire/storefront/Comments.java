package io.bloomwire.storefront;

import io.bloomwire.spring.NoRepeatSubmit;
import java.util.List;
import org.springframework.data.redis.core.ListOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** A product's latest comments are a list, newest first. */
@RestController
class Comments {
  private static final int KEPT = 100;

  private final ListOperations<String, String> lists;
  private final Catalogue catalogue;
  private final JsonMapper json;

  record Draft(String text) {}

  record Comment(Shopper author, String text) {}

  Comments(StringRedisTemplate redis, Catalogue catalogue, JsonMapper json) {
    this.lists = redis.opsForList();
    this.catalogue = catalogue;
    this.json = json;
  }

  @GetMapping("/api/products/{id}/comments")
  List<Comment> latest(@PathVariable long id) {
    return lists.range(key(id), 0, KEPT - 1).stream()
        .map(stored -> json.readValue(stored, Comment.class))
        .toList();
  }

  @PostMapping("/api/products/{id}/comments")
  @ResponseStatus(HttpStatus.CREATED)
  @NoRepeatSubmit
  Comment post(Shopper me, @PathVariable long id, @RequestBody Draft draft) {
    var comment = new Comment(me, Input.text("A comment", draft.text(), 500));
    String key = key(id);
    lists.leftPush(key, json.writeValueAsString(comment));
    lists.trim(key, 0, KEPT - 1);
    return comment;
  }

  private String key(long id) {
    return "comments:" + catalogue.require(id).id();
  }
}

package io.bloomwire.storefront;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Joining makes a new shopper, whatever the name. Only the session leads back to one. */
@RestController
class Shoppers {
  private static final String SELECT =
      "SELECT id, name, email IS NOT NULL AS verified FROM shoppers ";

  private final JdbcClient database;

  record Joining(String name) {}

  Shoppers(JdbcClient database) {
    this.database = database;
  }

  @PostMapping("/api/shoppers")
  @ResponseStatus(HttpStatus.CREATED)
  Shopper join(@RequestBody Joining joining, HttpServletRequest request) {
    String name = Input.text("A name", joining.name(), 40);
    long id =
        database
            .sql("SELECT id FROM FINAL TABLE (INSERT INTO shoppers (name) VALUES (?))")
            .param(name)
            .query(Long.class)
            .single();
    var shopper = new Shopper(id, name, false);
    Sessions.begin(request, shopper);
    return shopper;
  }

  @GetMapping("/api/me")
  Shopper me(Shopper me) {
    return me;
  }

  @GetMapping("/api/shoppers")
  List<Shopper> newest() {
    return database.sql(SELECT + "ORDER BY id DESC LIMIT 8").query(Shopper.class).list();
  }

  Optional<Shopper> find(long id) {
    return database.sql(SELECT + "WHERE id = ?").param(id).query(Shopper.class).optional();
  }

  List<Shopper> findAll(Collection<String> ids) {
    return ids.stream().map(Long::valueOf).sorted().flatMap(id -> find(id).stream()).toList();
  }

  Shopper verify(Shopper shopper, String email) {
    database.sql("UPDATE shoppers SET email = ? WHERE id = ?").params(email, shopper.id()).update();
    return new Shopper(shopper.id(), shopper.name(), true);
  }
}

#!/usr/bin/env bash
# usage: test-manual.sh BOOT_VERSION
#
# Makes an application of the samples in docs/spring.md, outside the checkout and against the
# packaged starter, and runs src/manual/Manual.java in it. Needs with_redis.

# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../../scripts/tools.sh"

need java python
jars=$("$ROOT/bindings/java/tasks.sh" install_local)
# The storefront's, which saves fetching Spring again and leaves the user's own alone.
repository=$TOOLS/maven-storefront
mkdir -p "$repository"
cp -R "$jars/io" "$repository"

project=$(mktemp -d)
trap 'rm -r "$project"' EXIT
cd "$project"
mkdir -p src/main/{java,resources}
samples() { python3 "$ROOT/scripts/samples.py" "$1" samples docs/spring.md | xargs cat; }

samples properties >src/main/resources/application.properties
samples yaml >src/main/resources/application.yaml
cp "$ROOT/bindings/java/starter/src/manual/Manual.java" src/main/java
cat >src/main/java/Samples.java <<JAVA
package manual;

import io.bloomwire.spring.*;
import java.util.*;
import java.util.function.*;
import manual.Manual.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.context.annotation.*;
import org.springframework.http.*;
import org.springframework.web.bind.annotation.*;

@RestController
class Samples {
  @Autowired Shop shop;

$(samples java)
}
JAVA
cat >pom.xml <<XML
<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>$1</version>
  </parent>
  <artifactId>manual</artifactId>
  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
    $(samples xml)
  </dependencies>
</project>
XML

maven --file pom.xml -Dmaven.repo.local="$repository" compile dependency:build-classpath -Dmdep.outputFile=classpath
grep -q "/bloomwire-spring-boot-starter-$VERSION.jar" classpath || fail "docs/spring.md names another version than $VERSION"
java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "target/classes:$(cat classpath)" manual.Manual \
  --server.address=127.0.0.1 --server.port=0 --spring.data.redis.host=127.0.0.1 --spring.data.redis.port="$REDIS_PORT" \
  --spring.main.banner-mode=off --logging.level.root=warn
echo "The samples of docs/spring.md work"

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.bloomwire</groupId>
    <artifactId>bloomwire-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bloomwire-interop</artifactId>
  <description>Tests against the real Redisson, Guava and RedisTemplate</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <redisson.version>4.8.0</redisson.version>
    <jackson.version>2.23.0</jackson.version>
    <opens/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bloomwire</groupId>
      <artifactId>bloomwire</artifactId>
      <version>${project.version}</version>
      <!-- The jar that ships, which tasks.sh builds first. -->
      <scope>system</scope>
      <systemPath>${project.basedir}/../bloomwire/target/bloomwire-${project.version}.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>${redisson.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>33.8.0-jre</version>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>${jedis.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.data</groupId>
      <artifactId>spring-data-redis</artifactId>
      <version>4.2.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.13.4</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The run is too short for the optimising compiler to pay. -->
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${opens}</argLine>
          <systemPropertyVariables>
            <redisson.version>${redisson.version}</redisson.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Marshalling is this release's default codec, and it still has FST. It runs the classes that
         were compiled against the newest, so ask for the goal surefire:test. -->
    <profile>
      <id>old-redisson</id>
      <properties>
        <redisson.version>3.14.1</redisson.version>
        <jackson.version>2.11.1</jackson.version>
        <test>Redisson*Test</test>
        <!-- FST reads the JDK's private fields. -->
        <opens>
          --add-opens=java.base/java.lang=ALL-UNNAMED
          --add-opens=java.base/java.math=ALL-UNNAMED
          --add-opens=java.base/java.net=ALL-UNNAMED
          --add-opens=java.base/java.text=ALL-UNNAMED
          --add-opens=java.base/java.util=ALL-UNNAMED
          --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
          --add-opens=java.sql/java.sql=ALL-UNNAMED
        </opens>
      </properties>
      <dependencies>
        <dependency>
          <groupId>de.ruedigermoeller</groupId>
          <artifactId>fst</artifactId>
          <version>2.57</version>
        </dependency>
        <dependency>
          <groupId>com.esotericsoftware</groupId>
          <artifactId>kryo</artifactId>
          <version>5.1.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Run through tasks.sh, which builds the native library first. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.bloomwire</groupId>
  <artifactId>bloomwire-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>Bloomwire parent</name>
  <description>What Bloomwire's Java packages share</description>

  <licenses>
    <license><name>MIT</name></license>
    <license><name>Apache-2.0</name></license>
  </licenses>

  <developers>
    <developer><name>The Bloomwire developers</name></developer>
  </developers>

  <modules>
    <module>bloomwire</module>
  </modules>

  <properties>
    <maven.compiler.release>11</maven.compiler.release>
    <javadoc.checks>all,-missing</javadoc.checks>
    <jedis.version>8.0.2</jedis.version>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.0</version>
          <configuration>
            <compilerArgs>
              <arg>-Xlint:all</arg>
              <arg>-Xdoclint:all,-missing</arg>
              <arg>-Werror</arg>
              <!-- The default links each + at run time, which slows a program's start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.3</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <failIfNoTests>true</failIfNoTests>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.11.2</version>
          <configuration>
            <doclint>${javadoc.checks}</doclint>
            <failOnWarnings>true</failOnWarnings>
            <detectOfflineLinks>false</detectOfflineLinks>
            <quiet>true</quiet>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-checkstyle-plugin</artifactId>
          <version>3.6.0</version>
          <configuration>
            <configLocation>checkstyle.xml</configLocation>
            <consoleOutput>true</consoleOutput>
            <includeResources>false</includeResources>
            <includeTestResources>false</includeTestResources>
            <excludes>**/target/**,**/module-info.java</excludes>
            <sourceDirectories>
              <folder>${project.basedir}</folder>
              <folder>${project.basedir}/../../examples/java</folder>
              <folder>${project.basedir}/../../tests/languages</folder>
            </sourceDirectories>
          </configuration>
          <dependencies>
            <dependency>
              <groupId>com.puppycrawl.tools</groupId>
              <artifactId>checkstyle</artifactId>
              <version>10.26.1</version>
            </dependency>
          </dependencies>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>bench</id>
      <modules>
        <module>bench</module>
      </modules>
    </profile>
    <profile>
      <id>interop</id>
      <modules>
        <module>interop</module>
      </modules>
    </profile>
    <profile>
      <id>starter</id>
      <modules>
        <module>starter</module>
      </modules>
    </profile>
  </profiles>
</project>

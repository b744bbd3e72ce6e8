<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fleetgate</groupId>
    <artifactId>fleetgate-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>benchmarks</artifactId>
  <description>Measures the built jar. The benchmark script runs it.</description>

  <properties>
    <skipTests>false</skipTests>
    <build.started>${maven.build.timestamp}</build.started>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fleetgate</groupId>
      <artifactId>gateway</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.fleetgate</groupId>
      <artifactId>gateway</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.fleetgate</groupId>
      <artifactId>cluster-registry</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <!-- The tests' helpers do not exist yet in a build that ends with "compile". -->
            <id>default-compile</id>
            <phase>process-test-sources</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <!-- This module is built last, so the build ends with the summary. -->
            <id>say-what-was-skipped</id>
            <phase>verify</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <mainClass>dev.fleetgate.gateway.testing.SkipSummary</mainClass>
              <arguments>
                <argument>${maven.multiModuleProjectDirectory}</argument>
                <argument>${build.started}</argument>
                <argument>${checked}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>thenable</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>promise-core</artifactId>
  <description>Promises, async/await and fork/join.</description>

  <properties>
    <mutation.skip>false</mutation.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>event-loop</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vavr</groupId>
      <artifactId>vavr</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>event-loop</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.reactivestreams</groupId>
      <artifactId>reactive-streams-tck-flow</artifactId>
      <version>1.0.4</version>
      <scope>test</scope>
    </dependency>
    <!-- FlowTckTest runs the TCK under JUnit, so TestNG's runner needs none of its dependencies. -->
    <dependency>
      <groupId>org.testng</groupId>
      <artifactId>testng</artifactId>
      <version>7.12.0</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The same tests again, on a hosted loop. See LoopExtension. -->
          <execution>
            <id>hosted</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>hosted-too &amp; !not-hosted</groups>
              <reportNameSuffix>hosted</reportNameSuffix>
              <systemPropertyVariables>
                <thenable.test.hosted>true</thenable.test.hosted>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>thenable</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>fs-adapters</artifactId>
  <description>What sits behind a file descriptor, as promises.</description>

  <dependencies>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>promise-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>test-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>event-loop</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <version>1.3.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>integrations</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>thenable-netty</artifactId>
  <description>Loops on Netty's executors, and promises to and from its futures.</description>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
      <version>4.2.21.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>event-loop</artifactId>
      <type>test-jar</type>
    </dependency>
    <!-- Only so that Maven builds it first: a processor path does not order the modules. -->
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>await-compiler</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>dev.thenable</groupId>
                  <artifactId>await-compiler</artifactId>
                  <version>${project.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.thenable.netty</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

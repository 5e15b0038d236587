<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>thenable</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>races</artifactId>
  <description>
    Thread interleavings of the real classes, explored with Fray: mvn -Praces -pl races -am test.
    Run it on JDK 17, because Fray can't schedule the virtual threads that bodies have from Java 21.
  </description>

  <properties>
    <fray.version>0.9.2</fray.version>
    <maven.install.skip>true</maven.install.skip>
    <skipTests>false</skipTests>
    <races.schedules>200</races.schedules>
    <races.seed>1</races.seed>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>promise-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.pastalab.fray</groupId>
      <artifactId>fray-core</artifactId>
      <version>${fray.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Makes an instrumented copy of the JDK in target/, and has Surefire run on that. -->
      <plugin>
        <groupId>org.pastalab.fray.maven</groupId>
        <artifactId>fray-plugins-maven</artifactId>
        <version>${fray.version}</version>
        <configuration>
          <!-- Without this, Fray downloads a JDK. -->
          <originalJdkPath>${java.home}</originalJdkPath>
        </configuration>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>prepare-fray</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <races.schedules>${races.schedules}</races.schedules>
            <races.seed>${races.seed}</races.seed>
          </systemPropertyVariables>
          <!-- No limit on a test's time, which grows with the number of schedules. -->
          <properties combine.self="override"/>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

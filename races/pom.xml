<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>thenable</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>races</artifactId>
  <description>
    Thread interleavings of the real classes, explored with Fray: mvn -Praces -pl races -am test.
    Needs Linux on x86-64, and a JDK 25 whose jlink can link, such as Temurin.
  </description>

  <properties>
    <fray.version>0.9.2</fray.version>
    <fray.home>${project.build.directory}/fray</fray.home>
    <maven.install.skip>true</maven.install.skip>
    <skipTests>false</skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>promise-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>fs-adapters</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.pastalab.fray</groupId>
      <artifactId>fray-core</artifactId>
      <version>${fray.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.pastalab.fray</groupId>
      <artifactId>fray-jvmti-linux-x8664</artifactId>
      <version>${fray.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- This scope is jlink's path. -->
    <dependency>
      <groupId>org.pastalab.fray.instrumentation</groupId>
      <artifactId>fray-instrumentation-jdk</artifactId>
      <version>${fray.version}</version>
    </dependency>
    <dependency>
      <groupId>org.pastalab.fray</groupId>
      <artifactId>fray-runtime</artifactId>
      <version>${fray.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Links the instrumented JDK that Fray runs on. Fray's own plugin needs jmods, which Temurin 25 lacks. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <exportAntProperties>true</exportAntProperties>
              <target>
                <property name="jlink.path" refid="maven.runtime.classpath"/>
                <property name="fray.agent" value="${org.pastalab.fray.instrumentation:fray-instrumentation-agent:jar}"/>
                <unzip src="${org.pastalab.fray:fray-jvmti-linux-x8664:jar}" dest="${fray.home}"/>
                <delete dir="${fray.home}/jdk"/>
                <exec executable="${java.home}/bin/jlink" failonerror="true">
                  <arg value="-J-javaagent:${org.pastalab.fray.instrumentation:fray-instrumentation-jdk:jar}"/>
                  <arg value="-J--module-path=${jlink.path}"/>
                  <arg value="-J--add-modules=org.pastalab.fray.instrumentation.jdk"/>
                  <arg value="-J--class-path=${jlink.path}"/>
                  <arg value="--add-modules=java.se,jdk.unsupported"/>
                  <arg value="--output=${fray.home}/jdk"/>
                  <arg value="--fray-instrumentation"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <jvm>${fray.home}/jdk/bin/java</jvm>
          <argLine>--add-opens=java.base/java.lang=ALL-UNNAMED "-javaagent:@{fray.agent}" "-agentpath:${fray.home}/libjvmti.so"</argLine>
          <!-- No limit on a test's time, which grows with the number of schedules. -->
          <properties combine.self="override"/>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <races.schedules>5000</races.schedules>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

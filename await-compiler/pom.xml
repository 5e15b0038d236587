<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thenable</groupId>
    <artifactId>thenable</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>await-compiler</artifactId>
  <description>Compiles the async bodies of @Threadless types to state machines. For javac's processor path.</description>

  <dependencies>
    <!-- Shaded into the jar, and left out of the installed pom. Not optional: a build that stops short of packaging
         gives the other modules this one's plain classes, which need it. -->
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>9.11.1</version>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>promise-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.thenable</groupId>
      <artifactId>event-loop</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.jacoco</groupId>
      <artifactId>org.jacoco.core</artifactId>
      <version>0.8.16</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- javac would find the processor's service file before its class exists. -->
          <proc>none</proc>
        </configuration>
        <executions>
          <!-- Compiles promise-core's tests of bodies again, and dev.thenable.threadless, with this module's processor. -->
          <execution>
            <id>threadless</id>
            <goals>
              <goal>testCompile</goal>
            </goals>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/../promise-core/src/test/java</root>
                <root>${project.basedir}/src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>dev/thenable/threadless/*.java</include>
                <include>dev/thenable/promise/*Fixture.java</include>
                <include>dev/thenable/promise/AsyncTest.java</include>
                <include>dev/thenable/promise/AwaitStageTest.java</include>
                <include>dev/thenable/promise/AwaitTrailTest.java</include>
                <include>dev/thenable/promise/BacklogTest.java</include>
                <include>dev/thenable/promise/BodyCancellationTest.java</include>
                <include>dev/thenable/promise/CancellationTest.java</include>
                <include>dev/thenable/promise/CleanupAtCloseTest.java</include>
                <include>dev/thenable/promise/CleanupOwnershipTest.java</include>
                <include>dev/thenable/promise/ClosingTest.java</include>
                <include>dev/thenable/promise/ContextTest.java</include>
                <include>dev/thenable/promise/EndingPropertyTest.java</include>
                <include>dev/thenable/promise/EndingTest.java</include>
                <include>dev/thenable/promise/InTransitTest.java</include>
                <include>dev/thenable/promise/LeftOverWorkTest.java</include>
                <include>dev/thenable/promise/NamedTest.java</include>
                <include>dev/thenable/promise/NodeOrderTest.java</include>
                <include>dev/thenable/promise/OutsideWaitsTest.java</include>
                <include>dev/thenable/promise/RandomProgram.java</include>
                <include>dev/thenable/promise/RepeatTest.java</include>
                <include>dev/thenable/promise/ReportContextTest.java</include>
                <include>dev/thenable/promise/StepsOnHostTest.java</include>
                <include>dev/thenable/promise/StoppedWorkTest.java</include>
                <include>dev/thenable/promise/UsingTest.java</include>
                <include>dev/thenable/stream/CancelledWorkerTest.java</include>
                <include>dev/thenable/stream/GeneratorTest.java</include>
                <include>dev/thenable/stream/OperatorsTest.java</include>
                <include>dev/thenable/stream/StreamContextTest.java</include>
                <include>dev/thenable/stream/StreamFixture.java</include>
              </testIncludes>
              <outputDirectory>${project.build.directory}/threadless-test-classes</outputDirectory>
              <useModulePath>false</useModulePath>
              <proc combine.self="override"/>
              <annotationProcessors>dev.thenable.compiler.AwaitProcessor</annotationProcessors>
              <!-- Each file is linted where it is first compiled, and many make on purpose the mistakes that are warned of. -->
              <annotationProcessorPaths combine.self="override"/>
              <compilerArgs combine.self="override"/>
              <showWarnings>false</showWarnings>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- Tags, since -Dtest overrides includes and excludes. "threadless" needs the processor; "threads" can't have it. -->
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>${excludedGroups},threadless</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>threadless</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <testClassesDirectory>${project.build.directory}/threadless-test-classes</testClassesDirectory>
              <reportNameSuffix>threadless</reportNameSuffix>
              <excludedGroups>${excludedGroups},threads</excludedGroups>
              <systemPropertyVariables>
                <thenable.rewrittenTests>true</thenable.rewrittenTests>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the shaded jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>true</createDependencyReducedPom>
              <relocations>
                <relocation>
                  <pattern>org.objectweb.asm</pattern>
                  <shadedPattern>dev.thenable.compiler.asm</shadedPattern>
                </relocation>
              </relocations>
              <filters combine.self="override">
                <filter>
                  <artifact>org.ow2.asm:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <excludePackageNames>dev.thenable.compiler.rewrite</excludePackageNames>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

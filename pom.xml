<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.collectives</groupId>
  <artifactId>collectives-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Collectives for the JVM</name>
  <description>Allreduce, broadcast and the other collectives across JVMs</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <modules>
    <module>ucx-bridge</module>
    <module>cuda-bridge</module>
    <module>collectives-core</module>
    <module>collectives-test</module>
    <module>collectives-mpi</module>
    <module>collectives-starter</module>
    <module>app</module>
    <module>integrations/spark</module>
    <module>integrations/spark-example</module>
    <module>integrations/djl</module>
    <module>integrations/djl-example</module>
    <module>src/test</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <spring-boot.version>4.2.0</spring-boot.version>
    <errorprone.version>2.53.0</errorprone.version>
    <spring-shell.version>4.0.3</spring-shell.version>
    <slf4j.version>2.0.20</slf4j.version>
    <spark.version>4.2.0</spark.version>
    <djl.version>0.36.0</djl.version>
    <pytorch.version>2.7.1</pytorch.version>
    <!-- The prefix of the UCX to bundle. ./collectives passes the one that it found. -->
    <ucx.prefix>${maven.multiModuleProjectDirectory}/.toolchain/ucx</ucx.prefix>
    <!-- ./collectives test sets these three from its options. -->
    <excludedGroups>slow,soak</excludedGroups>
    <tests.soak>false</tests.soak>
    <tests.seed>1</tests.seed>
    <!-- The engine's tests need the optimising compiler and vectors. Modules whose tests mostly start Spring set this to the next. -->
    <tests.jvm>-Xms3g -Xmx3g --add-modules=jdk.incubator.vector</tests.jvm>
    <tests.quick-start-jvm>-Xms1g -Xmx3g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC</tests.quick-start-jvm>
    <errorprone.options>-XepExcludedPaths:.*/target/.*</errorprone.options>
    <nullaway.options>-Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.collectives -XepOpt:NullAway:JSpecifyMode=true</nullaway.options>
  </properties>

  <!-- Only the modules that use Spring Boot import its versions, since those would replace the ones that Spark needs. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.assertj</groupId>
        <artifactId>assertj-core</artifactId>
        <version>3.27.7</version>
      </dependency>
      <dependency>
        <groupId>org.awaitility</groupId>
        <artifactId>awaitility</artifactId>
        <version>4.3.0</version>
      </dependency>
      <dependency>
        <groupId>org.jspecify</groupId>
        <artifactId>jspecify</artifactId>
        <version>1.0.1</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
      <dependency>
        <groupId>com.google.errorprone</groupId>
        <artifactId>error_prone_annotations</artifactId>
        <version>${errorprone.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-antrun-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.4.0</version>
          <executions>
            <execution>
              <!-- After package, so that a build in order to run does without it. -->
              <phase>verify</phase>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar</goal>
              </goals>
              <configuration>
                <excludePackageNames>dev.collectives.internal,dev.collectives.internal.*</excludePackageNames>
                <doclint>all,-missing</doclint>
                <additionalOptions>--add-modules=jdk.incubator.vector --no-fonts</additionalOptions>
                <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
                <quiet>true</quiet>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <parameters>true</parameters>
            <compilerArgs>
              <arg>--add-modules=jdk.incubator.vector</arg>
              <!-- By default each concatenation generates classes on its first use, which slows a rank's start. -->
              <arg>-XDstringConcat=inline</arg>
              <!-- Native access and the Vector API are the point; the rest concern other people's jars. -->
              <arg>-Xlint:all,-restricted,-incubating,-processing,-classfile,-path</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>${tests.jvm} -XX:+UseTransparentHugePages -Xlog:pagesize=off --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow</argLine>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <systemPropertyVariables>
              <tests.soak>${tests.soak}</tests.soak>
              <tests.seed>${tests.seed}</tests.seed>
            </systemPropertyVariables>
            <properties>
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 2m
                junit.jupiter.execution.timeout.thread.mode.default = SEPARATE_THREAD
                <!-- Only for tests that ask for it. -->
                junit.jupiter.execution.parallel.enabled = true
                junit.jupiter.execution.parallel.config.strategy = fixed
                junit.jupiter.execution.parallel.config.fixed.parallelism = 4
                junit.jupiter.execution.parallel.config.fixed.max-pool-size = 4
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- ./collectives test runs the linters beside the tests, so their output must not go into the tests' target. -->
      <id>apart</id>
      <activation>
        <property>
          <name>apart</name>
        </property>
      </activation>
      <build>
        <directory>${maven.multiModuleProjectDirectory}/.toolchain/lint/${project.artifactId}/target</directory>
      </build>
    </profile>
    <profile>
      <!-- On unless -Dquick is given, as it is when ./collectives builds in order to run or to test. -->
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <includes>
                  <include>src/main/java/**/*.java</include>
                  <include>src/test/java/**/*.java</include>
                  <include>java/**/*.java</include>
                </includes>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${errorprone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.options} ${nullaway.options}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

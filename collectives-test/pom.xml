<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.collectives</groupId>
    <artifactId>collectives-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>collectives-test</artifactId>
  <description>Ranks as threads of one JVM, and the plan checker, for tests</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.collectives</groupId>
      <artifactId>collectives-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only TestWorld needs it. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <!-- Most tests end before the optimising compiler pays off, and it would take a quarter of their processor time. -->
            <id>default-test</id>
            <configuration>
              <argLine>${tests.quick-start-jvm} -Xmn256m -XX:+UseTransparentHugePages -Xlog:pagesize=off --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow</argLine>
              <excludedGroups>optimized,slow,soak</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <!-- These get that compiler and the vector kernels. -->
            <id>optimized</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>optimized,slow,soak</groups>
              <reportNameSuffix>optimized</reportNameSuffix>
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

<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project with Actuator. BootParentsTest copies it out of the checkout once for each parent. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>@spring-boot.version@</version>
    <relativePath/>
  </parent>

  <groupId>example</groupId>
  <artifactId>@name@</artifactId>
  <version>1</version>

  <properties>
    <java.version>25</java.version>
    <!-- More properties -->
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.collectives</groupId>
      <artifactId>collectives-starter</artifactId>
      <version>@project.version@</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>
    <!-- Without it, Spring Boot 3.5 gives the endpoints a mapper that cannot write an Instant. -->
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-web</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>application</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.collectives</groupId>
    <artifactId>collectives-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ucx-bridge</artifactId>
  <description>Loads UCX and wraps its context, worker, endpoints and memory. Internal: free to change</description>

  <properties>
    <jucx.version>1.18.1</jucx.version>
    <ucx.unbundled>false</ucx.unbundled>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.openucx</groupId>
      <artifactId>jucx</artifactId>
      <version>${jucx.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>src/main/filtered</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>bundle-ucx</id>
            <phase>process-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${ucx.unbundled}</skip>
              <target>
                <property name="bundle" location="${project.build.outputDirectory}/dev/collectives/ucx/bundle"/>
                <delete dir="${bundle}" quiet="true"/>
                <java classname="dev.collectives.ucx.UcxBundler" classpathref="maven.compile.classpath" fork="true"
                      resultproperty="bundled">
                  <arg value="${ucx.prefix}"/>
                  <arg value="${bundle}"/>
                </java>
                <fail message="No UCX was bundled from ${ucx.prefix}. Build with ./collectives, or pass -Ducx.prefix=PREFIX.">
                  <condition>
                    <isfailure code="${bundled}"/>
                  </condition>
                </fail>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- UCX exists only for Linux. Elsewhere the jar is built without it, for the socket link. -->
      <id>not-linux</id>
      <activation>
        <os>
          <name>!linux</name>
        </os>
      </activation>
      <properties>
        <ucx.unbundled>true</ucx.unbundled>
      </properties>
    </profile>
  </profiles>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctensor</groupId>
    <artifactId>ctensor-parent</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>ctensor</artifactId>
  <description>Jagged Java data as batched tensors, at close to memory speed</description>

  <properties>
    <ctensor.native>${ctensor.root}/build/java/native</ctensor.native>
  </properties>

  <dependencies>
    <!-- Only their annotations are used, which the JVM ignores where they are absent. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
      <version>2.23</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.esotericsoftware</groupId>
      <artifactId>kryo</artifactId>
      <version>5.7.1</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.23.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>jni-libraries</id>
            <phase>process-resources</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
              <resources>
                <resource>
                  <directory>${ctensor.native}</directory>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- The default way costs tens of milliseconds at first use. -->
            <arg>-XDstringConcat=inline</arg>
            <arg>-Xlint:-options</arg>
            <arg>--add-reads=org.ctensor=ALL-UNNAMED</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <additionalOptions>--add-reads org.ctensor=ALL-UNNAMED</additionalOptions>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>linux-x64</id>
      <dependencies>
        <dependency>
          <groupId>org.ctensor</groupId>
          <artifactId>ctensor-runtime-linux-x64</artifactId>
          <version>${revision}</version>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>linux-arm64</id>
      <dependencies>
        <dependency>
          <groupId>org.ctensor</groupId>
          <artifactId>ctensor-runtime-linux-arm64</artifactId>
          <version>${revision}</version>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>win-x64</id>
      <dependencies>
        <dependency>
          <groupId>org.ctensor</groupId>
          <artifactId>ctensor-runtime-win-x64</artifactId>
          <version>${revision}</version>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

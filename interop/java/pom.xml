<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs the JUnit tests against the jar that `make build` made. `make dist` writes the published POM. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.ctensor</groupId>
  <artifactId>ctensor-tests</artifactId>
  <version>0</version>

  <properties>
    <ctensor.jar>${project.basedir}/../../src/ctensor/interop/_lib/ctensor.jar</ctensor.jar>
    <maven.main.skip>true</maven.main.skip>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ctensor</groupId>
      <artifactId>ctensor</artifactId>
      <version>0</version>
      <scope>system</scope>
      <systemPath>${ctensor.jar}</systemPath>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>6.1.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <outputDirectory>target/none</outputDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <parameters>true</parameters>
          <useModulePath>false</useModulePath>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <useModulePath>false</useModulePath>
          <!-- The JVM only prints what -Xcheck:jni finds, so tools/java.mk searches the log. -->
          <argLine>
            -Xmx1g -Xcheck:jni --enable-native-access=ALL-UNNAMED
            -XX:+UnlockDiagnosticVMOptions -XX:+LogVMOutput -XX:LogFile=target/jvm.log
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

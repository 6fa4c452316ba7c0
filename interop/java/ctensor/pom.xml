<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs the JUnit tests against the jar that `make build` made. `make dist` writes the published POM. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctensor</groupId>
    <artifactId>ctensor-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>ctensor-tests</artifactId>

  <properties>
    <ctensor.jar>${project.basedir}/../../../src/ctensor/interop/_lib/ctensor.jar</ctensor.jar>
    <maven.main.skip>true</maven.main.skip>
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
  </dependencies>

  <build>
    <outputDirectory>target/none</outputDirectory>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctensor</groupId>
    <artifactId>ctensor-runtime</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>ctensor-runtime-linux-arm64</artifactId>
  <properties>
    <platform>linux-arm64</platform>
  </properties>
</project>

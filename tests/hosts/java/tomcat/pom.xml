<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the server that redeploy.py runs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.ctensor</groupId>
  <artifactId>ctensor-tomcat-test</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>10.1.48</version>
    </dependency>
  </dependencies>
</project>

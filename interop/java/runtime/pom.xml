<?xml version="1.0" encoding="UTF-8"?>
<!-- The parent of each platform's jar, which carries what `python -m tools.bundle runtime` packed. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctensor</groupId>
    <artifactId>ctensor-parent</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>ctensor-runtime</artifactId>
  <packaging>pom</packaging>
  <description>The core of ctensor, with a private CPython and NumPy, for ${platform}</description>

  <licenses>
    <license>
      <name>MIT, and those of META-INF/licenses/ctensor/NOTICE.txt</name>
    </license>
  </licenses>

  <properties>
    <ctensor.root>${project.basedir}/../../../..</ctensor.root>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${ctensor.root}/build/bundle/${platform}</directory>
        <includes>
          <include>runtime.pack</include>
        </includes>
        <targetPath>org/ctensor/native/${platform}</targetPath>
      </resource>
      <resource>
        <directory>${ctensor.root}/build/bundle/${platform}/licenses</directory>
        <targetPath>META-INF/licenses/ctensor</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- The pack is compressed already, and a first start reads all of it. -->
            <compress>false</compress>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

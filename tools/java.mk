.PHONY: java-native test-java test-tomcat lint-java format-java examples-java bench-java sweep-java soak-java snapshot-java

MVN := mvn --batch-mode --quiet
MAVEN_FETCH := $(USING) jdk maven -- $(MVN) org.apache.maven.plugins:maven-dependency-plugin:3.11.0
JAVA := $(USING) jdk -- java --enable-native-access=ALL-UNNAMED
JAVAC := $(USING) jdk -- javac -encoding UTF-8 -Xlint:all,-classfile -Werror
JAVA_BUILD := build/java

# The libraries that the pom.xml of a folder names, as a class path.
$(JAVA_BUILD)/examples.classpath: examples/java/pom.xml
$(JAVA_BUILD)/scala.classpath: examples/scala/pom.xml
$(JAVA_BUILD)/kotlin.classpath: examples/kotlin/pom.xml
$(JAVA_BUILD)/tomcat.classpath: tests/hosts/java/tomcat/pom.xml
$(JAVA_BUILD)/benchmarks.classpath: benchmarks/java/pom.xml
$(JAVA_BUILD)/neighbours.classpath: tests/hosts/java/neighbours/pom.xml
$(patsubst %,$(JAVA_BUILD)/%.classpath,examples scala kotlin tomcat benchmarks neighbours):
	$(MAVEN_FETCH):build-classpath --file $< -Djavacpp.platform=linux-x86_64 -Dmdep.outputFile="$(CURDIR)/$@"
	@touch $@

java-native: extensions $(JAVA_BUILD)/native.made ## Compile the native parts that `mvn verify` in interop/java needs

$(JAVA_BUILD)/native.made: $(START_INPUTS) $(wildcard interop/java/ctensor/src/main/c/*) | extensions
	$(USING) jdk -- python -m ctensor.interop._java_build interop $(JAVA_BUILD)/native
	@touch $@

test: test-java

test-java: java-native
	$(USING) jdk maven -- sh -c '$(MVN) --file interop/java verify -Dctensor.python="$$CTENSOR_PYTHON"'
	@test -s interop/java/ctensor/target/jvm.log
	@! grep -E -A 5 'WARNING|Warning:|FATAL' interop/java/ctensor/target/jvm.log

test: test-tomcat

test-tomcat: extensions $(JAR) $(JAVA_BUILD)/tomcat.classpath
	$(USING) test bridges jdk -- python -m pytest --quiet tests/hosts/java/tomcat/redeploy.py

soak-java: extensions $(JAR) ## Load the Java library from 8 threads, for SOAK_SECONDS
	$(JAVAC) -cp $(JAR) -d $(JAVA_BUILD)/programs tests/hosts/java/programs/*.java
	$(JAVA) -Xms256m -Xmx256m -XX:+AlwaysPreTouch -cp $(JAR):$(JAVA_BUILD)/programs Soak $(SOAK_SECONDS)

snapshot: snapshot-java

snapshot-java: extensions $(JAR)
	RECORD_SNAPSHOT=1 $(USING) test bridges jdk -- python -m pytest --quiet tests/hosts/java -k no_public_signature

FORMATTER_VERSION := 1.28.0
FORMATTER := $(JAVA_BUILD)/google-java-format-$(FORMATTER_VERSION)-all-deps.jar
JAVA_SOURCES = $(shell find interop/java/*/src interop/java/runtime/*/src tests/hosts/java examples/java benchmarks/java -name '*.java')
# The formatter leaves generated code alone.
format_java = $(USING) jdk-17 -- java -jar $(FORMATTER) --aosp $(1) $$(grep -L 'Do not edit; run' $(JAVA_SOURCES))

$(FORMATTER):
	$(MAVEN_FETCH):copy -DoutputDirectory="$(CURDIR)/$(@D)" \
		-Dartifact=com.google.googlejavaformat:google-java-format:$(FORMATTER_VERSION):jar:all-deps

format: format-java

format-java: $(FORMATTER)
	@$(call format_java,--replace)

lint: lint-java

# Maven compiles the JUnit tests with the same flags. Here the Javadoc is checked too.
lint-java: $(FORMATTER) $(JAVA_BUILD)/examples.classpath $(JAVA_BUILD)/tomcat.classpath
	@$(call format_java,--dry-run --set-exit-if-changed)
	$(JAVAC) -Xdoclint:all,-missing -Xlint:-path --release 17 -implicit:none -d $(JAVA_BUILD)/lint \
		-cp "interop/java/ctensor/src/main/stubs:$$(cat $(JAVA_BUILD)/examples.classpath):$$(cat $(JAVA_BUILD)/tomcat.classpath)" \
		$$(find interop/java/ctensor/src/main/java/org interop/java/ctensor-onnxruntime/src/main/java \
			tests/hosts/java examples/java -name '*.java' ! -path '*/newer/*' ! -path '*/neighbours/*')

examples: examples-java

examples-java: dist-python java-modules $(patsubst %,$(JAVA_BUILD)/%.classpath,examples scala kotlin neighbours)
	WHEEL=$$(echo $(OWN_WHEEL)) $(USING) test onnx spark jdk-17 -- python -m pytest --quiet tests/hosts/java/examples.py

bench: bench-java

# The peers are some 500 MB, so the benchmarks are compiled here and not under `lint`.
bench-java: extensions-free $(JAR) java-modules $(JAVA_BUILD)/benchmarks.classpath
	@rm -rf $(JAVA_BUILD)/bench && mkdir -p $(BENCH_RESULTS)
	$(JAVAC) -Xlint:-processing,-path -XDignore.symbol.file -processor org.openjdk.jmh.generators.BenchmarkProcessor \
		-cp "$(JAR):$(JAVA_MODULES):$$(cat $(JAVA_BUILD)/benchmarks.classpath)" -d $(JAVA_BUILD)/bench \
		benchmarks/java/bench/*.java interop/java/ctensor-onnxruntime/src/test/java/org/ctensor/onnxruntime/Models.java
	$(USING) python-free jdk -- java --enable-native-access=ALL-UNNAMED \
		-cp "$(JAR):$(JAVA_MODULES):$(JAVA_BUILD)/bench:$$(cat $(JAVA_BUILD)/benchmarks.classpath)" \
		-Djdk25="$$($(USING) jdk-25 -- printenv JAVA_HOME)" $(JMH_OPTIONS) bench.Tables $(BENCH_RESULTS)/java.json

sweep: sweep-java

sweep-java: extensions $(JAR)
	$(JAVAC) -cp $(JAR) -d $(JAVA_BUILD)/sweep benchmarks/java/bench/Sweep.java benchmarks/java/bench/Data.java
	$(USING) bridges jdk -- python -m benchmarks.java_sweep $(JAR):$(JAVA_BUILD)/sweep $(SEED) "$$ROWS" $(SWEEP_RESULTS)/java.json

.PHONY: java-modules test-java-neighbours

JAVA_NEIGHBOURS := tests/hosts/java/neighbours

JAVA_MODULES = $$(echo interop/java/ctensor-*/target/*[0-9].jar | tr ' ' :)

# Builds the jars of ctensor-arrow and ctensor-onnxruntime.
java-modules: java-native
	$(USING) jdk maven -- $(MVN) --file interop/java package -Dmaven.test.skip -Dmaven.javadoc.skip

# Other libraries' real objects, each against that library's own conversion. They are some 500 MB.
test-java-neighbours: extensions $(JAR) build/java/neighbours.classpath
	$(JAVAC) -Xlint:-path,-classfile -proc:none -cp "$(JAR):$$(cat build/java/neighbours.classpath)" \
		-d build/java/neighbours $(JAVA_NEIGHBOURS)/*.java
	$(JAVA) --add-opens=java.base/java.nio=ALL-UNNAMED -Dai.djl.offline=true -DOPT_OUT_TRACKING=true \
		-cp "$(JAR):build/java/neighbours:$$(cat build/java/neighbours.classpath)" \
		org.junit.platform.console.ConsoleLauncher execute --disable-banner --fail-if-no-tests --details=summary \
		--select-class NeighboursTest

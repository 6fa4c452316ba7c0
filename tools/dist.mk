.PHONY: dist dist-python dist-wheels dist-maven extensions-free test-free test-dist test-dist-all test-bundled \
	bench-start-up missing

# The packages are always for this machine, and also for the others of PLATFORMS.
PLATFORMS ?= linux-x64 win-x64 linux-arm64
# The Pythons that get a wheel for those others, such as "3.13 3.14t".
WHEELS ?= 3.14t
# Checks save time with "kernels" or "none". It is for those others alone.
OPTIMIZE ?= all
# MSBuild would take them for its own properties.
unexport PLATFORMS OPTIMIZE

dist: dist-python dist-wheels dist-maven nupkg ## Build the sdist, wheels, a Maven repository and a NuGet feed for PLATFORMS

CROSS := $(PYTHON) tools/cross.py
MACHINE := $(shell uname -m)
OWN_PLATFORM := linux-$(if $(filter x86_64,$(MACHINE)),x64,arm64)
OTHER_PLATFORMS := $(filter-out $(OWN_PLATFORM),$(PLATFORMS))
OWN_WHEEL := dist/*linux*_$(MACHINE).whl
PACKAGE_FILES := $(shell find src/ctensor -type f ! -name '*.so' ! -name '*.pyc' ! -path '*/_lib/*') \
	LICENSE pyproject.toml setup.py
BUNDLE_TOOLS := $(filter-out %/__pycache__,$(wildcard tools/bundle/*))
BUNDLE := build/bundle
RUNTIME_JARS := dist/maven/org/ctensor/ctensor-runtime-*/*/*.jar
BUNDLER := $(USING) python-free bundle patchelf elfutils
COMPILERS = $(foreach platform,$(OTHER_PLATFORMS),$(platform)="$$($(CROSS) cc $(platform))")
RUNTIMES := $(BUNDLE)/packed $(OTHER_PLATFORMS:%=$(BUNDLE)/%/runtime.pack) $(BUNDLE)/PLATFORMS

# Holds the value of the variable of its name, and is written only when that changes.
$(BUNDLE)/PLATFORMS $(BUNDLE)/OPTIMIZE: missing
	@mkdir -p $(@D) && echo '$($(@F))' | cmp -s - $@ || echo '$($(@F))' > $@

dist-python: build/dist/made

# The wheel is made from the sdist, which shows that the sdist is whole. The oldest toolchains give
# libraries that run on every later runtime. LDSHARED keeps this machine's library paths out.
build/dist/made: $(PACKAGE_FILES) $(JAVA_INPUTS) $(DOTNET_INPUTS) MANIFEST.in README.md
	rm -rf build/dist $(OWN_WHEEL) dist/*.tar.gz
	$(USING) dist jdk-17 dotnet-8 -- env -u PYTHONPATH LDSHARED="$(CC) -shared" \
		python -m build --outdir build/dist
	$(USING) dist patchelf -- auditwheel repair --wheel-dir dist build/dist/*.whl
	cp build/dist/*.tar.gz dist/
	@touch $@

dist-wheels:
	$(foreach platform,$(OTHER_PLATFORMS),$(foreach python,$(WHEELS), \
		$(CROSS) wheel $(platform) --python $(python) --optimize $(OPTIMIZE) &&)) true

extensions-free: ## Compile the extensions in place for the free-threaded CPython of the bundled runtime
	@$(USING) python-free -- python setup.py --quiet build_ext --inplace

test-free: extensions-free ## Run the Python tests on that CPython
	$(USING) python-free test -- python -m pytest --quiet -m "not bridged" \
		$(ONLY_THE_CORE) $(TESTS)

$(BUNDLE)/packed: $(PACKAGE_FILES) $(BUNDLE_TOOLS) interop/include/ctensor.h | extensions-free
	$(BUNDLER) -- python -m tools.bundle runtime
	@touch $@

$(BUNDLE)/%/runtime.pack: $(BUNDLE)/packed $(BUNDLE)/OPTIMIZE
	$(CROSS) build $* --optimize $(OPTIMIZE)
	$(BUNDLER) -- python -m tools.bundle runtime $* "$$($(CROSS) prefix $*)" build/$*-3.14t/lib/ctensor

dist-maven: dist/maven/org/ctensor/ctensor/maven-metadata.xml

# Each platform is a profile. The build folder is not that of `mvn verify`, whose JNI library is another.
MVN_BUNDLED = $(MVN) --file interop/java $(addprefix -P,$(OWN_PLATFORM) $(OTHER_PLATFORMS)) \
	-Dctensor.target=target/dist -Dctensor.native="$(CURDIR)/$(BUNDLE)/jni"
MAVEN_INPUTS := $(shell find interop/java -name target -prune -o -type f ! -path '*/src/test/*' -print)

dist/maven/org/ctensor/ctensor/maven-metadata.xml: $(RUNTIMES) $(JAVA_INPUTS) $(MAVEN_INPUTS)
	rm -rf dist/maven $(BUNDLE)/jni interop/java/*/target/dist interop/java/runtime/*/target/dist
	$(BUNDLER) jdk-17 -- python -m tools.bundle jni $(COMPILERS)
	$(USING) jdk-17 maven -- $(MVN_BUNDLED) deploy -Dmaven.test.skip -Dmaven.install.skip \
		-DaltDeploymentRepository=dist::"file://$(CURDIR)/dist/maven"
	cp dist/maven/org/ctensor/ctensor/*/*[0-9].jar $(BUNDLE)/ctensor.jar

TEST_DIST := $(USING) test onnx bubblewrap jdk maven dotnet -- python -m pytest --quiet tests/packaging

test-dist: dist test-bundled ## Use what `dist` built as a user would, also where no Python can be seen
	$(TEST_DIST)

test-dist-all: test-dist ## Also Gradle, the sdist and a git URL; PYTHONS="python3.12 ..." names interpreters
	$(TEST_DIST) -m large

# The missing environment leaves the hosts nothing to fall back on.
test-bundled: build dist-maven nupkg ## Run the Java and C# suites on the bundled runtime
	$(USING) jdk maven -- env VIRTUAL_ENV=/nonexistent CTENSOR_CACHE_DIR="$(CURDIR)/$(BUNDLE)/cache" \
		$(MVN_BUNDLED) test --projects ctensor --also-make -Dctensor.python=
	$(USING) test bridges jdk dotnet -- python -m pytest --quiet tests/hosts --bundled

bench: bench-start-up

bench-start-up: dist-maven build/java/benchmarks.classpath
	$(JAVAC) -proc:none -Xlint:-path -cp "$(BUNDLE)/ctensor.jar:$$(cat build/java/benchmarks.classpath)" \
		-d $(BUNDLE)/bench benchmarks/java/bench/FirstTensor.java
	$(USING) jdk -- python -m benchmarks.starts --rows "$$ROWS" $(START_OPTIONS) \
		"$(BUNDLE)/ctensor.jar:$$(echo $(RUNTIME_JARS) | tr ' ' :):$(BUNDLE)/bench:$$(cat build/java/benchmarks.classpath)" \
		$(BENCH_RESULTS)/starts.json

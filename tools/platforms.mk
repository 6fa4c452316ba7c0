.PHONY: test-platforms test-wine test-windows test-windows-python test-windows-hosts test-arm64 \
	test-arm64-python test-clang compile-others

EMULATED := $(USING) test jdk-17 dotnet-10 -- python -m pytest --quiet
# The interpreter of the runtime, and one with a GIL.
WINDOWS_PYTHONS ?= 3.14t 3.13
JUNIT := build/java/junit

test-platforms: test-windows test-arm64 test-clang compile-others ## Test under Wine and QEMU and with Clang, and compile for macOS and musl

test-wine: extensions dist-wheels dist-maven nupkg ## Run the main job in three languages under Wine
	$(EMULATED) tests/platforms/test_wine_main_job.py

test-windows: test-wine test-windows-hosts test-windows-python

test-windows-hosts: java-native build dist-maven nupkg
	$(MAVEN_FETCH):copy -DoutputDirectory="$(CURDIR)/$(JUNIT)" \
		-Dartifact=org.junit.platform:junit-platform-console-standalone:6.1.3
	$(MAVEN_FETCH):copy-dependencies --file interop/java/ctensor/pom.xml test-compile \
		-DincludeArtifactIds=gson -DoutputDirectory="$(CURDIR)/$(JUNIT)"
	$(EMULATED) tests/platforms/test_wine_runtime.py tests/platforms/test_wine_junit.py
	$(USING) test bridges jdk-17 dotnet-8 -- python -m pytest --quiet tests/hosts --bundled --wine

# pythonnet is left out: under Wine it crashes now and then, with no ctensor in the process.
test-windows-python:
	$(foreach python,$(WINDOWS_PYTHONS), \
		$(CROSS) wheel win-x64 --python $(python) --optimize $(OPTIMIZE) && \
		$(PYTHON) tools/windows_wheel.py $(python) -m "not bridged" $(ONLY_THE_CORE) $(TESTS) &&) true
	$(PYTHON) tools/windows_wheel.py $(lastword $(WINDOWS_PYTHONS)) \
		$(patsubst %,tests/hosts/java/test_java_%.py,bridge operations properties)

test-arm64: extensions test-arm64-python dist-maven
	$(EMULATED) tests/platforms/test_qemu_java.py

# These are the tests of what a processor or a compiler can change. QEMU aborts when a forked child starts a thread.
test-arm64-python:
	$(CROSS) build linux-arm64 --optimize $(OPTIMIZE)
	$(CROSS) run linux-arm64 --with test -- python -m pytest --quiet -m "not bridged and not once" \
		-k "not both_sides_of_a_fork" $(or $(TESTS),tests/unit tests/compat)

test-clang:
	$(CROSS) build linux-x64 --python 3.14 --optimize $(OPTIMIZE)
	$(CROSS) run linux-x64 --python 3.14 --with test -- python -m pytest --quiet -m "not bridged" \
		$(or $(TESTS),tests/unit tests/compat)

compile-others:
	$(foreach platform,osx-arm64 osx-x64 linux-musl-x64, \
		$(CROSS) wheel $(platform) --optimize none --output build/$(platform)-3.14t &&) true

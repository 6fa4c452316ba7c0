# Needs Python 3.11+ and a C compiler. Each target installs what else it uses: see tools/using.py.
PYTHON ?= python3
USING := $(PYTHON) tools/using.py

JAR := src/ctensor/interop/_lib/ctensor.jar
ASSEMBLY := src/ctensor/interop/_lib/CTensor.dll
BENCH_RESULTS := build/bench
SWEEP_RESULTS := build/sweep

.NOTPARALLEL:
.DELETE_ON_ERROR:
.PHONY: help demo build extensions test test-python test-large conformance lint lint-python \
	lint-generated generate snapshot format format-python examples bench bench-start bench-python \
	bench-free sweep sweep-start sweep-python clean

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14
	@echo 'docs/testing.md lists the slower checks, and CONTRIBUTING.md the steps.'

# One line for a step, whose own output is shown only if it fails.
STAGE_LOG := build/stage.log
stage = @printf '%s ... ' '$(1)'; mkdir -p build; \
	if $(2) >$(STAGE_LOG) 2>&1; then echo done; else echo failed; cat $(STAGE_LOG); exit 1; fi

demo: export CTENSOR_FOR_THIS_CPU = 1
demo: ## Run the main job in three languages, on FILE=path if given
	$(call stage,[1/4] Setting up the Python environment,$(USING) bridges -- true)
	$(call stage,[2/4] Finding or installing a JDK and .NET,$(USING) jdk dotnet -- true)
	$(call stage,[3/4] Compiling the core (a few minutes at first),$(MAKE) extensions)
	$(call stage,[4/4] Compiling the jar and the assembly,$(MAKE) build)
	@$(USING) bridges jdk dotnet -- python examples/demo.py $${FILE:+-- "$$FILE"}

build: extensions $(JAR) $(ASSEMBLY) ## Compile the core, the jar and the assembly in place

extensions:
	@$(USING) -- python setup.py --quiet build_ext --inplace

sources_of = $(shell find $(1) -name bin -prune -o -name obj -prune -o -type f -print)

# A host library has the package's version compiled in.
START_INPUTS := $(call sources_of,interop/start interop/include) src/ctensor/interop/_native_build.py \
	src/ctensor/__init__.py
JAVA_INPUTS := $(START_INPUTS) $(call sources_of,interop/java/ctensor/src/main) src/ctensor/interop/_java_build.py
DOTNET_INPUTS := $(START_INPUTS) $(call sources_of,interop/dotnet) src/ctensor/interop/_dotnet_build.py

$(JAR): $(JAVA_INPUTS) | extensions
	$(USING) jdk -- python -m ctensor build java

$(ASSEMBLY): $(DOTNET_INPUTS) | extensions
	$(USING) dotnet -- python -m ctensor build dotnet

NO_OTHER_TOOLS := $(addprefix --ignore=tests/,conformance neighbours packaging platforms)
ONLY_THE_CORE := $(NO_OTHER_TOOLS) $(addprefix --ignore=tests/,hosts/java hosts/dotnet project)
PYTEST := $(USING) test bridges jdk dotnet -- python -m pytest --quiet $(NO_OTHER_TOOLS)

test: test-python ## Run the tests of all three languages

test-python: build
	$(PYTEST)
	CTENSOR_ISA=baseline $(PYTEST) -m "not once"

test-large: build
	$(PYTEST) -m large

conformance: extensions ## Compare results and errors with real PyTorch
	$(USING) oracle test -- python -m pytest --quiet tests/conformance

lint: lint-python lint-generated ## Check format, types and generated code
	$(USING) actionlint -- actionlint .github/workflows/ci.yml

lint-python: extensions
	$(USING) lint -- ruff check
	$(USING) lint -- ruff format --check
	@$(USING) lint -- cython-lint $(shell find src -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
	$(USING) lint -- mypy
	$(USING) lint bridges -- python -m mypy.stubtest --mypy-config-file pyproject.toml --concise \
		--allowlist tools/stubtest_allowlist.txt ctensor

GENERATE := $(USING) -- python -m generate

generate: ## Write the generated code and the reference page
	$(PYTHON) tools/generate_core.py
	@$(MAKE) --no-print-directory extensions
	$(GENERATE)

lint-generated: extensions
	$(PYTHON) tools/generate_core.py --check
	$(GENERATE) --check

format: format-python ## Format the sources

format-python:
	$(USING) lint -- ruff check --fix-only --quiet
	$(USING) lint -- ruff format

snapshot: extensions ## Record today's public names
	$(USING) test -- python tests/compat/test_public_api.py

examples: demo ## Run the examples, the heavy ones too

# Each prerequisite of `bench` leaves its rows in $(BENCH_RESULTS), as benchmarks/results.py describes.
bench: bench-start bench-python bench-free ## Measure against the peers; ROWS=text picks rows
	@$(USING) -- python -m benchmarks.report $(BENCH_RESULTS)

# Start-up is timed with bytecode in place, as pip leaves it.
bench-start:
	@$(USING) -- python -m compileall -q src
	@$(USING) python-free -- python -m compileall -q src
	@rm -rf $(BENCH_RESULTS) && mkdir -p $(BENCH_RESULTS)

bench-python: build
	$(USING) oracle models bridges jdk dotnet -- python -m benchmarks.run --rows "$$ROWS" $(BENCH_RESULTS)/python.json

bench-free: extensions-free
	$(USING) python-free -- python -m benchmarks.free_threading $(BENCH_RESULTS)/free_threading.json

# As for `bench`. Each run draws other sizes, unless SEED is given.
SEED := $(shell date +%j%H%M%S | sed 's/^0*//')
sweep: sweep-start sweep-python ## Time every public call, worst gaps first; takes ROWS and SEED
	@$(USING) -- python -m benchmarks.sweep_report $(SWEEP_RESULTS)

sweep-start:
	@rm -rf $(SWEEP_RESULTS) && mkdir -p $(SWEEP_RESULTS)

sweep-python: extensions
	$(USING) oracle -- python -m benchmarks.sweep --seed $(SEED) --rows "$$ROWS" $(SWEEP_RESULTS)/python.json $(SWEEP)

dist: ## Build the wheel, the Maven repository and the NuGet feed

clean: ## Remove what the builds made
	rm -rf build dist src/ctensor/interop/_lib interop/java/target interop/java/*/target interop/java/runtime/*/target examples/csharp/*/bin examples/csharp/*/obj
	find src -name '*.so' -delete

include $(wildcard tools/*.mk)

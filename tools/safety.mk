.PHONY: sanitize sanitize-build sanitize-address sanitize-thread fuzz soak soak-python

SANITIZED := build/sanitize
FUZZ_SECONDS ?= 600
SOAK_SECONDS ?= 600

# Python itself is not instrumented, so the runtime is preloaded, and its own leaks at exit are not ours.
# The tests find leaks by the count of live bytes.
UNDER_SANITIZERS = env PYTHONPATH="$(CURDIR)/$(SANITIZED)/lib:$(CURDIR)/interop:$(CURDIR)/tests:$(CURDIR)/tests/support" \
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
	PYTHONMALLOC=malloc UBSAN_OPTIONS=print_stacktrace=1 \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=32:malloc_context_size=8:hard_rss_limit_mb=4096

sanitize: sanitize-address sanitize-thread ## Run the tests under ASan and UBSan, and the pool, allocator and handles under TSan

sanitize-build:
	@mkdir -p $(SANITIZED)/lib
	@tar -C src --exclude='*.so' --exclude=__pycache__ --exclude=_lib -c ctensor | tar -C $(SANITIZED)/lib -x
	CTENSOR_SANITIZE=address $(USING) -- python setup.py --quiet build_ext \
		--build-lib $(SANITIZED)/lib --build-temp $(SANITIZED)/temp

# The JVM and the CLR claim the signals and the address space that the sanitizers need.
sanitize-address: sanitize-build
	$(USING) test -- $(UNDER_SANITIZERS) python -m pytest --quiet --capture=sys -m "not unsanitized" \
		$(ONLY_THE_CORE) $(TESTS)

sanitize-thread:
	@mkdir -p $(SANITIZED)
	$(CC) -fsanitize=thread -O1 -g -Wall -Wextra -Werror -pthread -Isrc -Iinterop/include \
		tests/faults/runtime_races.c $(patsubst %,src/ctensor/_capi/%.c,slots bare parts) src/ctensor/_runtime/*.c \
		-o $(SANITIZED)/runtime_races \
		$$($(USING) python-free -- python tests/support/c_compiler.py)
	$(SANITIZED)/runtime_races

fuzz: sanitize-build ## Run the fuzzers side by side under the sanitizers, for FUZZ_SECONDS; FUZZERS=names picks some
	$(USING) test -- $(UNDER_SANITIZERS) python -m fuzz --seconds $(FUZZ_SECONDS) $(FUZZERS)

soak: soak-python soak-java soak-dotnet ## Load the library from 8 threads in each language, for SOAK_SECONDS

soak-python: extensions
	$(USING) -- env PYTHONPATH=src:tests:tests/support python -m soak $(SOAK_SECONDS)

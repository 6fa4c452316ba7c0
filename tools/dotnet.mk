SOLUTION := interop/dotnet/CTensor.sln
DOTNET_FOLDERS := interop/dotnet tests/hosts/dotnet benchmarks/dotnet examples/csharp
DOTNET_FORMAT := $(USING) dotnet -- dotnet format whitespace --folder . --include $(addsuffix /,$(DOTNET_FOLDERS))

.PHONY: dotnet-native nupkg lint-dotnet format-dotnet examples-dotnet bench-dotnet sweep-dotnet soak-dotnet snapshot-dotnet

dotnet-native: $(BUNDLE)/dotnet.made ## Build the native parts that `dotnet build` and `dotnet pack` in interop/dotnet need

$(BUNDLE)/dotnet.made: $(RUNTIMES) $(START_INPUTS)
	$(BUNDLER) -- python -m tools.bundle dotnet $(COMPILERS)
	@touch $@

nupkg: $(BUNDLE)/CTensor.dll ## Pack the C# library and its runtime into dist/, which serves as a folder feed

# SDK 8, because its assembly runs on every later .NET too.
$(BUNDLE)/CTensor.dll: $(BUNDLE)/dotnet.made $(DOTNET_INPUTS) $(if $(wildcard dist/*.nupkg),,missing)
	rm -rf dist/*.nupkg build/dotnet/sdk-8
	$(USING) dotnet-8 -- dotnet pack $(SOLUTION) --verbosity quiet --artifacts-path build/dotnet/sdk-8
	cp build/dotnet/sdk-8/bin/CTensor/release/CTensor.dll $@

lint: lint-dotnet
lint-dotnet:
	$(DOTNET_FORMAT) --verify-no-changes
	$(USING) dotnet-10 -- dotnet build $(SOLUTION) --artifacts-path build/dotnet/sdk-10 -p:RequireNativeParts=false

format: format-dotnet
format-dotnet:
	$(DOTNET_FORMAT)

# With the user's own package folder, NuGet would take an older CTensor of the same version from there.
# `make test-dist` runs the same examples against the installed wheel.
examples: examples-dotnet
examples-dotnet: $(ASSEMBLY) nupkg
	rm -rf build/dotnet/packages examples/csharp/*/bin examples/csharp/*/obj
	CTENSOR_ASSEMBLY="$$PWD/$(ASSEMBLY)" $(USING) dotnet -- dotnet run --project examples/csharp/ReplayMemory
	NUGET_PACKAGES="$$PWD/build/dotnet/packages" $(USING) dotnet-10 -- dotnet run --project examples/csharp/TokenBatches

bench: bench-dotnet
bench-dotnet: $(ASSEMBLY) extensions-free
	@mkdir -p $(BENCH_RESULTS)
	$(USING) python-free dotnet -- python tools/run_csharp.py benchmarks/dotnet $(BENCH_RESULTS)/dotnet.json

sweep: sweep-dotnet
sweep-dotnet: $(ASSEMBLY) extensions-free
	$(USING) python-free dotnet -- python -m benchmarks.sweep_dotnet --seed $(SEED) --rows "$$ROWS" $(SWEEP_RESULTS)/dotnet.json

soak-dotnet: $(ASSEMBLY) ## Run eight C# threads under forced collections for SOAK_SECONDS
	$(USING) dotnet -- python tools/run_csharp.py tests/hosts/dotnet/program Soak $(SOAK_SECONDS)

snapshot: snapshot-dotnet
snapshot-dotnet: $(ASSEMBLY)
	@mkdir -p build
	$(USING) dotnet -- python tools/run_csharp.py tests/hosts/dotnet/program PublicApi > build/public_api.txt
	mv build/public_api.txt tests/hosts/dotnet

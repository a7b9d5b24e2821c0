# Builds the CUDA library in the current folder, for CMake and for R alike: make -f cuda/Makefile.
# CCCL is the folder of Thrust's headers, and LAUNCHER may be ccache.
#   if-possible              libweald_cuda.so, unless WEALD_CUDA=OFF or there is no nvcc of CUDA 13
#   libweald_cuda_host.so    the same source on Thrust's host back end, for the tests alone

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
CORE ?= $(HERE)../core
NVCC ?= nvcc
RELEASE := $(shell $(NVCC) --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p')
HEADERS := $(wildcard $(HERE)*.h $(CORE)/*/*.h)

# An nvcc that rejects the machine's C++ compiler must not stop the rest from being installed.
.PHONY: if-possible
if-possible:
ifneq ($(WEALD_CUDA),OFF)
ifeq ($(RELEASE),13)
	$(MAKE) -f $(HERE)Makefile libweald_cuda.so || \
		{ rm -f libweald_cuda.so; echo "weald is built without CUDA" >&2; test "$(WERROR)" != ON; }
endif
endif

# Thrust takes most of the time to compile, so all the files share one pass over it.
weald_cuda.cu: $(wildcard $(HERE)*.cu)
	printf '#include "%s"\n' $(notdir $^) > $@

# Fused multiply-add is off, as in the core. Later GPUs compile the PTX of sm_90.
weald_cuda.o: weald_cuda.cu $(HEADERS)
	$(LAUNCHER) $(NVCC) -std=c++20 -O3 -DNDEBUG --fmad=false --extended-lambda -I$(HERE) -I$(CORE) \
		-gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' \
		-Werror cross-execution-space-call $(if $(filter ON,$(WERROR)),-Werror all-warnings) \
		-Xcompiler -fPIC,-fvisibility=hidden,-ffp-contract=off -c $< -o $@

libweald_cuda.so: weald_cuda.o
	$(NVCC) -shared -cudart static -Xlinker --exclude-libs=ALL $< -o $@

# Thrust binds a reference to null on purpose, to choose its back end.
libweald_cuda_host.so: weald_cuda.cu $(HEADERS)
	$(CXX) -std=c++20 $(if $(SANITIZE),-Og,-O1) -fPIC -shared -fvisibility=hidden -ffp-contract=off -Wall -Wextra -Wshadow \
		-Werror -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP -isystem $(CCCL) -I$(HERE) -I$(CORE) \
		$(if $(SANITIZE),$(SANITIZE) -fno-sanitize=null) -x c++ $< -o $@

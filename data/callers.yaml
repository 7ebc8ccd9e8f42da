# Shell patterns by which a launch's stack is read.

# A stack starts outside the outermost frame in one of these files or functions.
runtime_files:
  - "*/libgputally-*"
  - "*/libcuda.so*"
  - "*/libcudart.so*"
  - "*/libcupti.so*"
  - "*/libamdhip64.so*"
  - "*/libhsa-runtime64.so*"
  - "*/librocprofiler-*"
  - "*/libOpenCL*.so*"
  - "*/liboclgrind*"
  - "*/libvulkan.so*"
runtime_functions:
  - cudaLaunch*
  - "* cudaLaunch*"
  - __cudaLaunch*
  - cudaGraphLaunch*
  - "*__device_stub_*"

# The user's line is the innermost that is in neither list, or else the innermost that is not in
# the first.
frameworks:
  - "*/torch/*.py"
  - torch/*.py
  - triton/*.py
  - "*/torch/include/*"
  - "*/torchinductor_*/*"
  - "<eval_with_key>*"
  - "*/libtorch*.so"
  - "*/libc10*.so"
  - "*-packages/triton/*"
  - "*-packages/jax/*"
  - "*-packages/jaxlib/*"
  - "*-packages/cupy/*"
  - "*-packages/cupyx/*"
  - "*-packages/numba*/*"
  - "*-packages/pyopencl/*"
  - "<pyopencl *"
  - "<generated*"
  - "*-packages/pycuda/*"
  - "<frozen *"
  - "*/libcublas*"
  - "*/libcudnn*"
  - "*/libcufft*"
  - "*/libcurand*"
  - "*/libcusolver*"
  - "*/libcusparse*"
  - "*/libnccl*"
  - "*/librocblas*"
  - "*/libhipblas*"
  - "*/librocfft*"
  - "*/libMIOpen*"
  - "*/librccl*"
  - "*/include/thrust/*"
  - "*/include/cub/*"
  - "*/include/cccl/*"
  - "*/include/c++/*"
  - "*/CL/*.hpp"
  - "*/libc.so*"
  - "*/libstdc++.so*"
installed:
  - "*-packages/*"
  - "*/lib/python3*/*"
  - "*/bin/*"
  - /lib/*
  - /lib64/*
  - /usr/lib/*
  - /usr/lib64/*
  - /usr/include/*
  - /usr/local/lib/*
  - /usr/local/cuda*
  - /opt/rocm*

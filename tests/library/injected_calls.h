#pragma once

#include <cuda_runtime_api.h>

// The linker routes some of the library's CUDA calls through these.
namespace cumem::injected {

// The thread's copy, launch or event call that fails, counted from 1. With 0 none does.
inline thread_local int failing_call = 0;

// The device has these attributes, whatever the real one has.
inline thread_local cudaDeviceAttr denied_attribute = cudaDevAttrMax;
inline thread_local cudaDeviceAttr granted_attribute = cudaDevAttrMax;

}  // namespace cumem::injected

#pragma once

namespace cumem {

// What the stream 0 means. It depends on how the calling file is compiled, so each call passes it
// to the library as a default argument.
enum class DefaultStream { kLegacy, kPerThread };

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM  // As nvcc --default-stream per-thread defines.
constexpr DefaultStream kCallersDefaultStream = DefaultStream::kPerThread;
#else
constexpr DefaultStream kCallersDefaultStream = DefaultStream::kLegacy;
#endif

}  // namespace cumem

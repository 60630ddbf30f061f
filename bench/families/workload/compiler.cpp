#include "bench/families/workload/compiler.h"

#include <fcntl.h>
#include <unistd.h>

#include "bench/harness/child_process.h"
#include "bench/harness/flag_values.h"
#include "bench/platform/shared_library.h"
#include "bench/platform/size.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostSourceBytes = 4 * kMiB;
constexpr double kMostCompilingSeconds = 60;
constexpr std::size_t kMostLogLines = 60;
constexpr const char* kEntry = "cumem_kernel";
constexpr const char* kSignature =
    "__global__ void cumem_kernel(const float* in, size_t in_count, float* out, size_t out_count)";

// Follows the user's text, so that its line numbers hold.
constexpr const char* kSignatureCheck = R"(

#line 1 "cumem_bench's check of the signature"
template <class Kernel> struct CumemSignature { static const bool is_right = false; };
template <> struct CumemSignature<void(const float*, size_t, float*, size_t)> {
  static const bool is_right = true;
};
static_assert(CumemSignature<decltype(cumem_kernel)>::is_right, "other parameters");
)";

std::string source_of(const fs::path& file) {
  require_access(file, R_OK);
  const auto refuse = [&file](const std::string& cause) {
    return std::invalid_argument(fmt::format("'{}' {}", printable(file.string()), cause));
  };
  if (!fs::is_regular_file(file)) throw refuse("is not a regular file");
  if (fs::file_size(file) > kMostSourceBytes) {
    throw refuse("is larger than " + format_size(kMostSourceBytes));
  }
  std::string source(fs::file_size(file), '\0');
  File::open(file, O_RDONLY).read(std::as_writable_bytes(std::span(source)), 0);
  if (source.find('\0') != std::string::npos) throw refuse("is not text in UTF-8");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";  // nvcc takes it, and NVRTC not.
  return source.substr(source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// The loader's, or else that of the toolkit that built this program.
SharedLibrary find_nvrtc() {
  const std::string name = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  const fs::path in_toolkit = fs::path(CUMEM_TOOLKIT_LIBRARIES) / name;
  try {
    return SharedLibrary(name);
  } catch (const std::runtime_error& error) {
    if (fs::exists(in_toolkit)) return SharedLibrary(in_toolkit);
    throw UsageError(fmt::format("it needs NVRTC, from the CUDA toolkit: {}", error.what()));
  }
}

// NVRTC asks the loader for its builtins by name alone, which works once they are loaded.
SharedLibrary load_nvrtc() {
  const SharedLibrary nvrtc = find_nvrtc();
  auto* const version = nvrtc.symbol<int(int*, int*)>("nvrtcVersion");
  int major = 0;
  int minor = 0;
  Dl_info found{};
  if (version(&major, &minor) == 0 && dladdr(reinterpret_cast<void*>(version), &found) != 0) {
    const std::string builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    dlopen(fs::path(found.dli_fname).replace_filename(builtins).c_str(), RTLD_NOW);
  }
  return nvrtc;
}

// Not every toolkit has nvrtc.h. Its functions return 0 for success.
class Nvrtc {
 public:
  Nvrtc(const std::string& source, const std::string& name) {
    require("nvrtcCreateProgram", &program_, source.c_str(), name.c_str(), 0, nullptr, nullptr);
    require("nvrtcAddNameExpression", program_, kEntry);
  }

  bool compile(const std::vector<std::string>& options) {
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    return call("nvrtcCompileProgram", program_, static_cast<int>(words.size()), words.data()) == 0;
  }

  [[nodiscard]] std::string log() const { return fetch("nvrtcGetProgramLog"); }
  [[nodiscard]] std::string cubin() const { return fetch("nvrtcGetCUBIN"); }
  [[nodiscard]] std::string symbol() const {
    const char* name = nullptr;
    require("nvrtcGetLoweredName", program_, kEntry, &name);
    return name;
  }

 private:
  template <class... Arguments>
  int call(const std::string& name, Arguments... arguments) const {
    return library_.symbol<int(Arguments...)>(name.c_str())(arguments...);
  }

  template <class... Arguments>
  void require(const std::string& name, Arguments... arguments) const {
    const int error = call(name, arguments...);
    if (error != 0) throw UsageError(fmt::format("{} failed with error {}", name, error));
  }

  [[nodiscard]] std::string fetch(const std::string& getter) const {
    std::size_t size = 0;
    require(getter + "Size", program_, &size);
    std::string bytes(size, '\0');
    if (size > 0) require(getter, program_, bytes.data());
    return bytes;
  }

  SharedLibrary library_ = load_nvrtc();
  void* program_ = nullptr;
};

std::string failure_text(const std::string& log) {
  const std::vector<std::string> lines = split(log.substr(0, log.find('\0')), '\n');
  std::string text = "it does not compile:";
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLogLines); ++i) {
    if (!lines[i].empty()) text += "\n" + printable(lines[i]);
  }
  if (lines.size() > kMostLogLines) text += "\n...";
  return text + "\nThe file must define " + kSignature;
}

Json compiled_here(const std::string& source, const fs::path& file, int device) {
  std::vector<std::string> options = {"--std=c++17", "-I" CUMEM_TOOLKIT_HEADERS,
                                      "-I" CUMEM_TOOLKIT_HEADERS "/cccl",
                                      "-I" + fs::absolute(file).parent_path().string()};
  cudaDeviceProp gpu{};
  const bool has_gpu = cudaGetDeviceProperties(&gpu, device) == cudaSuccess;
  if (has_gpu) options.push_back(fmt::format("--gpu-architecture=sm_{}{}", gpu.major, gpu.minor));
  Nvrtc nvrtc(source + kSignatureCheck, file.filename());
  if (!nvrtc.compile(options)) throw UsageError(failure_text(nvrtc.log()));
  const std::string cubin = has_gpu ? nvrtc.cubin() : "";
  return {{"cubin", std::vector<unsigned char>(cubin.begin(), cubin.end())},
          {"symbol", nvrtc.symbol()}};
}

}  // namespace

CompiledKernel compile_kernel(const fs::path& file, int device) {
  const std::string source = source_of(file);
  ChildProcess child(
      [&](const ChildProcess::Send& send) { send(compiled_here(source, file, device)); });
  std::optional<Json> answer;
  try {
    answer = child.receive(kMostCompilingSeconds);
  } catch (const UsageError& error) {
    throw std::invalid_argument(error.what());
  }
  if (!answer) {
    throw std::invalid_argument(
        "the compiler " + (child.timed_out() ? fmt::format("took over {} s", kMostCompilingSeconds)
                                             : child.how_it_ended()));
  }
  const auto cubin = answer->at("cubin").get<std::vector<unsigned char>>();
  return {{cubin.begin(), cubin.end()}, answer->at("symbol")};
}

}  // namespace cumem

#include <cstdlib>

#include "bench/platform/gpu_context.h"
#include "tests/cpp/fake_root.h"

namespace cumem {
namespace {

using enum Capability;

class ContextTest : public FakeRootTest {
 protected:
  void TearDown() override {
    for (const std::string& function : injected_) unsetenv(function.c_str());
    FakeRootTest::TearDown();
  }

  void inject(const std::string& function, const char* number) {
    injected_.push_back("nvml" + function);
    setenv(injected_.back().c_str(), number, 1);
  }
  [[nodiscard]] std::string of_host(const std::string& key) const {
    return host_context(root()).at("cumem_" + key);
  }
  [[nodiscard]] std::string of_gpu(const std::string& key) const {
    const Nvml nvml("0000:17:00.0", CUMEM_INJECTED_NVML);
    Context context = context_of_busy_gpu(nvml, "0000:17:00.0", root());
    context.merge(context_of_busy_link(nvml));
    return context.at("cumem_" + key);
  }
  void enter_pid_namespace(const char* name) const {
    create_directories(root() / "proc/self/ns");
    remove(root() / "proc/self/ns/pid");
    create_symlink(name, root() / "proc/self/ns/pid");
  }

 private:
  std::vector<std::string> injected_;
};

std::string arm_core(const std::string& implementer, const std::string& part) {
  return "processor\t: 0\nCPU implementer\t: " + implementer +
         "\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: " + part + "\n\n";
}

TEST_F(ContextTest, NamesTheCpuOnX86AndArm) {
  const std::map<std::string, std::string> names = {
      {"model\t\t: 143\nmodel name\t: Intel(R) Xeon(R)\n", "Intel(R) Xeon(R)"},
      {arm_core("0x41", "0xd4f") + arm_core("0x41", "0xd4f"), "Arm Neoverse V2"},
      {"model name\t: ARMv8 Processor rev 1 (v8l)\n" + arm_core("0x41", "0xd42"),
       "Arm Cortex-A78AE"},
      {arm_core("0x41", "0xd85") + arm_core("0x41", "0xd87"),
       "Arm Cortex-A725 and Arm Cortex-X925"},
      {arm_core("0xc0", "0xac3"), "Arm implementer 0xc0 part 0xac3"},
      {"", "unknown"}};
  for (const auto& [cpuinfo, name] : names) {
    put("proc/cpuinfo", cpuinfo);
    EXPECT_EQ(of_host("cpu_name"), name);
  }
}

TEST_F(ContextTest, HasTheHugePagesOwnSizeAndMode) {
  EXPECT_EQ(of_host("huge_page_bytes"), "unknown");
  const std::string folder = "sys/kernel/mm/transparent_hugepage/";
  put(folder + "hpage_pmd_size", "536870912\n");
  put(folder + "enabled", "[always] madvise never\n");
  put(folder + "hugepages-2048kB/enabled", "always inherit madvise [never]\n");
  put(folder + "hugepages-524288kB/enabled", "always [inherit] madvise never\n");
  EXPECT_EQ(of_host("huge_page_bytes"), "536870912");
  EXPECT_EQ(of_host("huge_pages"), "always");
  put(folder + "hugepages-524288kB/enabled", "always inherit [madvise] never\n");
  EXPECT_EQ(of_host("huge_pages"), "madvise");
}

TEST_F(ContextTest, TellsTheLinkFromWhatTheSlotAndTheCardCanDo) {
  inject("DeviceGetCurrPcieLinkGeneration", "3");
  inject("DeviceGetCurrPcieLinkWidth", "4");
  inject("DeviceGetMaxPcieLinkGeneration", "4");
  inject("DeviceGetMaxPcieLinkWidth", "8");
  inject("DeviceGetGpuMaxPcieLinkGeneration", "5");
  put("sys/bus/pci/devices/0000:17:00.0/max_link_width", "16\n");
  EXPECT_EQ(of_gpu("pcie_link"), "Gen3 x4");
  EXPECT_EQ(of_gpu("pcie_link_under_load"), "Gen3 x4");
  EXPECT_EQ(of_gpu("pcie_link_max"), "Gen4 x8");
  EXPECT_EQ(of_gpu("pcie_link_gpu_max"), "Gen5 x16");
}

TEST_F(ContextTest, IdlenessIsNotThrottling) {
  EXPECT_EQ(of_gpu("gpu_throttle_reasons"), "unknown");
  inject("DeviceGetCurrentClocksThrottleReasons", "0x3");
  EXPECT_EQ(of_gpu("gpu_throttle_reasons"), "none");
  inject("DeviceGetCurrentClocksThrottleReasons", "0x45");
  EXPECT_EQ(of_gpu("gpu_throttle_reasons"), "power_cap,hardware_thermal");
}

TEST_F(ContextTest, AGpuWithoutConfidentialComputingHasItOff) {
  EXPECT_EQ(of_gpu("confidential_computing"), "off");
  inject("SystemGetConfComputeState", "1");
  EXPECT_EQ(of_gpu("confidential_computing"), "on");
}

TEST_F(ContextTest, InAContainerFindingNoOtherProcessProvesNothing) {
  enter_pid_namespace("pid:[4026531836]");
  inject("DeviceGetComputeRunningProcesses_v3", "1");
  EXPECT_EQ(of_gpu("gpu_other_processes"), "0");
  enter_pid_namespace("pid:[4026532999]");
  EXPECT_EQ(of_gpu("gpu_other_processes"), "unknown");
  inject("DeviceGetComputeRunningProcesses_v3", "3");
  EXPECT_EQ(of_gpu("gpu_other_processes"), "2");
  inject("DeviceGetComputeRunningProcesses_v3", "0");
  EXPECT_EQ(of_gpu("gpu_other_processes"), "unknown");
}

TEST_F(ContextTest, ListsTheBridgesFromTheGpuUp) {
  std::filesystem::path folder = "sys/devices/pci0000:00";
  for (const auto& [address, speed, width] : {std::tuple{"0000:00:01.0", "32.0 GT/s PCIe", "16"},
                                              {"0000:15:00.0", "Unknown", "16"},
                                              {"0000:16:00.0", "2.5 GT/s PCIe", "8"},
                                              {"0000:17:00.0", "64.0 GT/s PCIe", "16"}}) {
    folder /= address;
    put(folder / "max_link_speed", speed);
    put(folder / "max_link_width", width);
  }
  EXPECT_EQ(of_gpu("pcie_bridges"), "unknown");
  create_directories(root() / "sys/bus/pci/devices");
  create_directory_symlink(root() / folder, root() / "sys/bus/pci/devices/0000:17:00.0");
  EXPECT_EQ(of_gpu("pcie_bridges"), "Gen1 x8,unknown,Gen5 x16");
}

TEST_F(ContextTest, WithoutNvmlOrAGpuEveryKeyIsThereAndUnknown) {
  const Nvml absent("", "libabsent.so");
  Context from_nvml = context_of_busy_gpu(absent, "", root());
  from_nvml.merge(context_of_busy_link(absent));
  const Context without_gpu = device_context(nullptr, 0);
  for (const auto& [key, value] : from_nvml) {
    EXPECT_EQ(value, "unknown") << key;
    EXPECT_EQ(without_gpu.at(key), "unknown");
  }
}

TEST(Context, SaysHowTheGpuIsAttached) {
  const auto attachment = [](const std::set<Capability>& capabilities) {
    const DeviceInfo device{.capabilities = capabilities};
    return device_context(&device, 1).at("cumem_gpu_attachment");
  };
  EXPECT_EQ(attachment({kPageableMemoryAccess}), "pcie");
  EXPECT_EQ(attachment({kPageableMemoryAccess, kUsesHostPageTables}), "coherent");
  EXPECT_EQ(attachment({kUsesHostPageTables, kIntegrated}), "integrated");
}

TEST_F(ContextTest, AnIntegratedGpuCanHaveThePageCache) {
  DeviceInfo jetson{.memory_bytes = 8500 * kKiB, .capabilities = {kIntegrated}};
  EXPECT_EQ(obtainable_device_bytes(jetson, root()), 8000 * kKiB);
  jetson.memory_bytes = 7000 * kKiB;
  EXPECT_EQ(obtainable_device_bytes(jetson, root()), 7000 * kKiB);
}

}  // namespace
}  // namespace cumem

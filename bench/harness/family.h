#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/axis.h"
#include "bench/harness/fixture.h"

namespace cumem {

// Where a family stands in listings and in the report.
enum class Topic { kKernels, kTransfers, kBlocks, kJobs, kCosts, kFiles, kAccess, kInterference };

// What its rows are judged by.
enum class Measure { kRate, kTime, kWaiting, kCounters };

// For cases that take over each other's memory through Machine::kept().
struct SharedMemory {
  // Cases of one group, of any family, are measured together.
  std::string group;
  // Within it, those with the same key follow each other.
  std::string key;
};

using FixtureFactory = std::function<std::unique_ptr<Fixture>(const Fixture::Input&)>;

// All that the program, the charts, the report and the gate know of a family of cases.
struct Family {
  std::string name;
  std::string title;
  std::string summary;
  Topic topic;
  Measure measures;
  // The report shows its first chart unfolded.
  bool leads = false;
  // Every byte of its rate goes from host to device.
  bool all_to_device = false;
  bool works_without_gpu = false;
  Needs needs = {};
  std::vector<FamilyFlag> flags = {};
  // Those of the harness that it has no use for. A user who gives one is told.
  FlagNames ignores = {};
  // Each combination of their values is a case, unless it is left out.
  std::function<Axes(const Settings&)> axes;
  std::function<bool(const Point&)> leaves_out = {};
  // For a family that leaves out sizes, which a user may have asked for.
  std::string why_left_out = {};
  std::function<SharedMemory(const Point&)> shares = {};
  // The `key:value` parts that the names of its nightly cases have.
  std::map<std::string, std::string> nightly = {};
  FixtureFactory fixture;
};

// `arguments` go to the fixture's constructor, after its input.
template <class Kind, class... Arguments>
FixtureFactory fixture(Arguments... arguments) {
  return [=](const Fixture::Input& input) { return std::make_unique<Kind>(input, arguments...); };
}

// A constant of this type adds a family, or several, to the program that its file is linked into.
struct RegisterFamily {
  explicit RegisterFamily(Family (*declare)());
  explicit RegisterFamily(std::vector<Family> (*declare)());
};

// By topic, and within one as the build lists their files.
std::span<const Family> all_families();

}  // namespace cumem

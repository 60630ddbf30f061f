#include "bench/doctor/doctor.h"
#include "bench/families/interference/neighbour.h"
#include "bench/harness/suite.h"
#include "bench/strategies/describe.h"
#include "bench/strategies/search_words.h"

int main(int argc, char** argv) {
  if (argc == 1 && argv[0] == cumem::kNeighbourProgram) return cumem::run_neighbour();
  constexpr std::string_view kExamples =
      R"(Cases are named family/memory/route/key:value. For example:
  --benchmark_filter='vector_add/.*/size:256MiB'    every strategy under one kernel
  --benchmark_filter='^transfer_h2d/' --cumem_sizes=1G
  --benchmark_filter='/(host_alloc|register_huge)/' two memory kinds, in every family
  --benchmark_filter='^(lifecycle|stall)/'          what getting and freeing memory costs
  --benchmark_filter='^file_load/' --cumem_file=weights.bin
  --cumem_workload=in=24MiB,out=4KiB,kernel=3ms,threads=4,rate=30,deadline=33ms
A workload also takes source=any|pageable|file, cache=warm|cold|both, buffers=reused|new, passes,
in_flight, batches, arrivals=together|spread, split=yes|no and tolerance.
)";
  return cumem::run_suite(
      {cumem::describe_strategies, cumem::search_words, cumem::run_doctor, kExamples}, argc, argv);
}

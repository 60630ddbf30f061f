#pragma once

#include "memory/bytes.h"
#include "memory/stream.h"

// How many blocks a kernel needs to saturate PCIe, or whatever joins the GPU to host memory.
namespace cumem {

// Bytes a second, from a few short pinned copies that overwrite `device`. It errs on the low side.
double rough_link_rate(Bytes device, const Stream& stream);

// The grid grows in steps of one PCIe Gen5 x16 link, so that a noisy rate still gives one answer.
int blocks_to_fill(double link_bytes_per_second, int multiprocessors);

}  // namespace cumem

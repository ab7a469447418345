// This file says how a device's arrays travel between ranks. comm/gpu_transport.h has the GPU's side.
#pragma once

#include "comm/ranks.h"

namespace mdmini {

/// These are the ways in which ranks on GPUs can send each other data.
enum class Transport { Auto, Peer, CudaMpi, Staged };

class CpuDevice;

/// A CpuTransport moves host memory, which the ranks can send as it is.
class CpuTransport {
public:
    CpuTransport(CpuDevice& /*device*/, Ranks& ranks, Transport /*wanted*/) : ranks_(ranks) {}
    void exchange(const void* sent, void* received, const Route& route) { ranks_.exchange(sent, received, route); }
    std::string describe() const { return ranks_.areThreads() ? "shared memory" : "MPI"; }

private:
    Ranks& ranks_;
};

} // namespace mdmini

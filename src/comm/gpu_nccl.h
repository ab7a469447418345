// This file carries a GPU's arrays between processes by NCCL. The library is loaded at run time, so mdmini neither
// builds against it nor needs it.
#pragma once

#include "comm/ranks.h"
#include "device/gpu/gpu_device.h"

namespace mdmini {

class Nccl {
public:
    /// This is collective. If any rank cannot load the library or join the others, all get null.
    static std::unique_ptr<Nccl> connect(GpuDevice& device, Ranks& ranks);

    explicit Nccl(GpuDevice& device) : device_(device) {}
    ~Nccl();
    Nccl(const Nccl&) = delete;
    Nccl& operator=(const Nccl&) = delete;

    /// Queues the route's messages, apart from those of the ranks that are marked in `skipped`.
    void exchange(const std::byte* sent, std::byte* received, const Route& route, const std::vector<bool>& skipped);

private:
    GpuDevice& device_;
    void* communicator_ = nullptr;
};

} // namespace mdmini

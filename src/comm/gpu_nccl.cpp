#include "comm/gpu_nccl.h"

#include <dlfcn.h>

namespace mdmini {
namespace {

// These are as in NCCL's documented interface. Its functions return 0 for success.
struct UniqueId {
    std::array<char, 128> bytes;
};
constexpr int byteType = 0;

void* library() {
    static void* const loaded = dlopen("libnccl.so.2", RTLD_NOW);
    return loaded;
}

template <class... Arguments> int call(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library(), name));
    return function != nullptr ? function(arguments...) : -1;
}

template <class... Arguments> void require(const char* name, Arguments... arguments) {
    if (const int status = call(name, arguments...); status != 0)
        throw Error("NCCL has failed with error {} in {}. NCCL_DEBUG=WARN says why; -transport staged does without it.",
                    status, name);
}

} // namespace

std::unique_ptr<Nccl> Nccl::connect(GpuDevice& device, Ranks& ranks) {
    UniqueId id{};
    if (!ranks.all(library() != nullptr && (!ranks.isRoot() || call("ncclGetUniqueId", &id) == 0))) return {};
    auto nccl = std::make_unique<Nccl>(device);
    const int status =
        call("ncclCommInitRank", &nccl->communicator_, ranks.size(), ranks.gather(id).front(), ranks.index());
    return ranks.all(status == 0) ? std::move(nccl) : nullptr;
}

// Aborting also ends any kernel that still waits for a rank that has failed.
Nccl::~Nccl() {
    if (communicator_ == nullptr) return;
    if (std::uncaught_exceptions() == 0) cudaStreamSynchronize(device_.stream());
    device_.dropRecordings(); // NCCL waits for the end of the graphs that use it.
    call("ncclCommAbort", communicator_);
}

void Nccl::exchange(const std::byte* sent, std::byte* received, const Route& route, const std::vector<bool>& skipped) {
    require("ncclGroupStart");
    for (int rank = 0; rank < std::ssize(skipped); ++rank) {
        if (skipped[rank]) continue;
        if (const auto [start, size] = route.sent[rank]; size > 0)
            require("ncclSend", sent + start, size, byteType, rank, communicator_, device_.stream());
        if (const auto [start, size] = route.received[rank]; size > 0)
            require("ncclRecv", received + start, size, byteType, rank, communicator_, device_.stream());
    }
    require("ncclGroupEnd");
}

} // namespace mdmini

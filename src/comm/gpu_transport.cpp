#include "comm/gpu_transport.h"

#include <utility>

#include "comm/mpi_session.h"
#include "hardware/profiler.h"

namespace mdmini {
namespace {

// These are in seconds. Graphs are launched together, so a kernel never waits for more than a part of a step.
constexpr double trialPatience = 0.5, usualPatience = 10;

std::size_t endOf(const std::vector<Route::Message>& messages) {
    std::size_t end = 0;
    for (const auto [start, size] : messages) end = std::max(end, start + size);
    return end;
}

} // namespace

GpuTransport::GpuTransport(GpuDevice& device, Ranks& ranks, const TransportOptions& wanted)
    : device_(device), ranks_(ranks), isNear_(ranks.size()) {
    isNear_[ranks.index()] = true;
    const bool needsProcesses = wanted.path == TransportPath::Nccl || wanted.path == TransportPath::CudaMpi;
    const TransportPath path = needsProcesses && ranks.areThreads() ? TransportPath::Auto : wanted.path;
    if (path == TransportPath::Auto || path == TransportPath::Peer) choosePeers(path);
    if (hasFarRanks() && path != TransportPath::Staged && !ranks.areThreads()) chooseFarPath(path);

    const bool mayWait = mayWaitInKernels();
    kernelsWait_ = ranks.all(wanted.kernelsWait.value_or(mayWait) && (nccl_ || !hasFarRanks()) &&
                             device.options().graphs && !device.options().timesKernels);
    if (kernelsWait_) {
        device.launchTogether([this] { ranks_.barrier(); });
        if (peers_) peers_->setPatience(trialPatience);
        kernelsWait_ = passesTrial(true);
        if (peers_) peers_->setPatience(usualPatience);
        if (!kernelsWait_) notes_.emplace_back("The ranks' kernels did not run side by side in a trial.");
    }
    if (!kernelsWait_) device.forbidGraphs();
}

void GpuTransport::choosePeers(TransportPath wanted) {
    const std::vector<bool> alone = isNear_;
    const bool work = ranks_.all(peers_.emplace(device_, ranks_).work());
    for (const int rank : ranks_.onNode()) isNear_[rank] = true;
    if (work && passesTrial(false)) return;
    if (wanted == TransportPath::Peer)
        throw Error("-transport peer needs the GPUs of a node to map each other's memory, and they cannot. Leave the "
                    "flag out, or let every rank see all of its node's GPUs.");
    notes_.emplace_back("The GPUs of a node cannot write to each other's memory.");
    peers_.reset();
    isNear_ = alone;
}

void GpuTransport::chooseFarPath(TransportPath wanted) {
    if (wanted != TransportPath::CudaMpi) {
        nccl_ = Nccl::connect(device_, ranks_);
        if (nccl_ && passesTrial(false)) return;
        if (wanted == TransportPath::Nccl)
            throw Error(
                "-transport nccl needs libnccl.so.2 and a GPU for each rank, and NCCL has not started. "
                "NCCL_DEBUG=WARN says why. Leave the flag out, or name the library's folder in LD_LIBRARY_PATH.");
        notes_.emplace_back("NCCL is missing, or has not started.");
        nccl_.reset();
    }
    mpiTakesDeviceMemory_ = ranks_.all(MpiSession::isCudaAware());
    mpiTakesDeviceMemory_ = mpiTakesDeviceMemory_ && passesTrial(false);
    if (wanted == TransportPath::CudaMpi && !mpiTakesDeviceMemory_)
        throw Error("-transport cuda-mpi needs a CUDA-aware MPI, and this one does not report that it is. Leave the "
                    "flag out, or build mdmini with such an MPI.");
}

/// Processes take turns on a GPU, so a kernel that waits would only use up its turn. Other simulations of this process
/// may at any time make a call that waits for the whole GPU.
bool GpuTransport::mayWaitInKernels() {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device_.options().gpu.value()), "describing itself");
    const auto own = std::to_array(properties.uuid.bytes);
    const bool hasOwnGpu = std::ranges::count(ranks_.gatherOnNode(own), own) == 1;
    return ranks_.areThreads() ? !device_.options().isShared : hasOwnGpu;
}

/// Each rank sends each a number, and gets it back.
bool GpuTransport::passesTrial(bool inGraph) {
    const std::vector<int> ones(ranks_.size(), 1);
    const Route route = Route::packed(ones, ones, sizeof(int));
    std::vector<int> numbers(ranks_.size());
    std::iota(numbers.begin(), numbers.end(), 1 + ranks_.index() * ranks_.size());
    const DeviceArray<int> sent(device_, "trial message", numbers);
    bool hasArrived = true;
    for (int round = 0; round < (inGraph ? 2 : 1); ++round) { // What is replayed is a graph from the second time on.
        const DeviceArray<int> there(device_, "trial message", ones), back(device_, "trial message", ones);
        device_.replay({}, [&] {
            exchange(sent.data(), there.data(), route);
            exchange(there.data(), back.data(), route);
        });
        hasArrived = ranks_.all(device_.download(back) == numbers && !(peers_ && peers_->lateRank()));
    }
    device_.forgetRecordings();
    return hasArrived;
}

void GpuTransport::exchange(const void* sent, void* received, const Route& route) {
    const ProfilerRange range("exchange");
    const auto* from = static_cast<const std::byte*>(sent);
    auto* to = static_cast<std::byte*>(received);
    const int self = ranks_.index();
    for (int rank = 0; rank < ranks_.size(); ++rank)
        if (rank != self && (isNear_[rank] || nccl_)) device_.countBytesSent(route.sent[rank].size);
    if (peers_) peers_->exchange(from, to, route);
    else device_.queueCopy(to + route.received[self].start, from + route.sent[self].start, route.sent[self].size);

    if (!hasFarRanks()) return;
    if (nccl_) return nccl_->exchange(from, to, route, isNear_);
    if (!mpiTakesDeviceMemory_) return exchangeStaged(from, to, route);
    device_.synchronise();
    ranks_.exchange(sent, received, route, isNear_);
}

void GpuTransport::exchangeStaged(const std::byte* sent, std::byte* received, const Route& route) {
    const auto copy = [&](std::byte* to, const std::byte* from, const std::vector<Route::Message>& messages) {
        for (int rank = 0; rank < ranks_.size(); ++rank)
            if (const auto [start, size] = messages[rank]; !isNear_[rank])
                device_.queueCopy(to + start, from + start, size);
    };
    if (!stagedOut_.holds(endOf(route.sent)) || !stagedIn_.holds(endOf(route.received))) {
        device_.synchronise();
        stagedOut_.reserve(2 * endOf(route.sent));
        stagedIn_.reserve(2 * endOf(route.received));
    }
    copy(stagedOut_.data(), sent, route.sent);
    device_.synchronise();
    ranks_.exchange(stagedOut_.data(), stagedIn_.data(), route, isNear_);
    copy(received, stagedIn_.data(), route.received);
}

void GpuTransport::requireDelivered() const {
    if (const std::optional<int> late = peers_ ? peers_->lateRank() : std::nullopt)
        throw Error("The GPU of rank {} has waited {:g} s for data from rank {}. Check the devices with nvidia-smi, or "
                    "continue from the last checkpoint with -gpuwait no.",
                    ranks_.index(), usualPatience, *late);
}

void GpuTransport::noteTraffic() {
    ranks_.traffic.bytes += std::exchange(device_.timings().bytesSent, 0);
    if (peers_) ranks_.traffic.waitingSeconds += peers_->takeWaitingTime();
}

std::vector<std::string> GpuTransport::describe() const {
    std::string path = fmt::format("{}, staged through pinned host memory", ranks_.areThreads() ? "copies" : "MPI");
    if (nccl_ || mpiTakesDeviceMemory_) path = nccl_ ? "NCCL" : "CUDA-aware MPI";
    if (peers_) path = hasFarRanks() ? "peer memory within a node, and otherwise " + path : "peer memory";
    std::vector<std::string> lines;
    for (const std::string& note : notes_) lines.push_back("Note: " + note);
    lines.push_back(
        fmt::format("Ranks exchange data by {}. {}", path,
                    kernelsWait_ ? "Kernels wait for it, within graphs." : "The host waits for it, without graphs."));
    return lines;
}

} // namespace mdmini

// This file has the part of Ranks that needs MPI. No other file calls MPI.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <thread>

#include <mpi.h>
#include <sys/prctl.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "base/error.h"
#include "comm/launch.h"
#include "comm/ranks.h"
#include "device/timings.h"

namespace mdmini {
namespace {

int messageSize(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(std::numeric_limits<int>::max()))
        throw Error("A message of {} MiB between two ranks is more than MPI can count. Use more ranks.", bytes >> 20U);
    return static_cast<int>(bytes);
}

template <class Call> void waitFor(Ranks::Traffic& traffic, Call call) {
    const Stopwatch watch;
    call();
    traffic.waitingSeconds += watch.seconds();
}

} // namespace

MpiSession::MpiSession() {
    if (Ranks::launchedCount().value_or(1) == 1) return;
    // A run that has been killed would otherwise go on writing.
    if (std::getenv(launchedByMdmini) != nullptr) prctl(PR_SET_PDEATHSIG, SIGKILL);
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    world_ = Communicator{MPI_Comm_c2f(MPI_COMM_WORLD)};
}

MpiSession::~MpiSession() {
    if (world_) MPI_Finalize();
}

struct Ranks::Communicators {
    MPI_Comm all = MPI_COMM_NULL, node = MPI_COMM_NULL;
    MPI_Comm failures = MPI_COMM_NULL; // It is apart from the rest, where other ranks may be waiting for data.
};

Ranks::Ranks(std::optional<Communicator> members) {
    if (!members) return;
    mpi_ = std::make_unique<Communicators>();
    MPI_Comm_dup(MPI_Comm_f2c(members->handle), &mpi_->all);
    MPI_Comm_dup(mpi_->all, &mpi_->failures);
    MPI_Comm_rank(mpi_->all, &index_);
    MPI_Comm_size(mpi_->all, &size_);
    MPI_Comm_split_type(mpi_->all, MPI_COMM_TYPE_SHARED, index_, MPI_INFO_NULL, &mpi_->node);
    int nodeSize = 0;
    MPI_Comm_size(mpi_->node, &nodeSize);
    onNode_.resize(nodeSize);
    onNode_ = gatherOnNode(index_);
}

Ranks::~Ranks() {
    if (!mpi_) return;
    for (MPI_Comm* own : {&mpi_->node, &mpi_->failures, &mpi_->all}) MPI_Comm_free(own);
}

bool Ranks::isCudaAware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

std::optional<std::string> Ranks::libraryVersion() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string version = text.data();
    return version.substr(0, version.find_first_of(",\n"));
}

void Ranks::exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) {
    std::vector<MPI_Request> requests;
    for (int rank = 0; rank < size_; ++rank) {
        if (!skipped.empty() && skipped[rank]) continue;
        const char* from = static_cast<const char*>(sent) + route.sendStart[rank];
        char* to = static_cast<char*>(received) + route.receiveStart[rank];
        if (rank == index_) {
            std::copy_n(from, route.sendSize(rank), to);
            continue;
        }
        if (const int bytes = messageSize(route.receiveSize(rank)); bytes > 0)
            MPI_Irecv(to, bytes, MPI_BYTE, rank, 0, mpi_->all, &requests.emplace_back());
        if (const int bytes = messageSize(route.sendSize(rank)); bytes > 0)
            MPI_Isend(from, bytes, MPI_BYTE, rank, 0, mpi_->all, &requests.emplace_back());
        traffic.bytes += static_cast<std::int64_t>(route.sendSize(rank));
    }
    if (!requests.empty())
        waitFor(traffic, [&] { MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE); });
}

void Ranks::swapBytes(const void* sent, void* received, std::size_t bytesEach, bool withinNode) {
    const int count = messageSize(bytesEach);
    if (!mpi_) std::memcpy(received, sent, bytesEach);
    else
        waitFor(traffic, [&] {
            MPI_Alltoall(sent, count, MPI_BYTE, received, count, MPI_BYTE, withinNode ? mpi_->node : mpi_->all);
        });
}

void Ranks::sum(std::span<double> values) {
    if (mpi_)
        waitFor(traffic, [&] {
            MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, mpi_->all);
        });
}

void Ranks::barrier() {
    if (mpi_) waitFor(traffic, [&] { MPI_Barrier(mpi_->all); });
}

// Most errors strike all ranks alike, and those can leave in good order. If some ranks do not turn up, they are
// waiting for this one's data and must be killed. Either way the lowest rank that failed gives the message.
void Ranks::fail(const std::string& message) {
    if (size_ == 1) return printError("", message);

    std::vector<MPI_Request> notes(size_, MPI_REQUEST_NULL);
    for (int rank = index_ + 1; rank < size_; ++rank)
        MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, mpi_->failures, &notes[rank]);
    MPI_Request roll = MPI_REQUEST_NULL;
    MPI_Ibarrier(mpi_->failures, &roll);
    const auto allFailWithin = [&](double seconds) {
        int done = 0;
        for (const Stopwatch watch; done == 0 && watch.seconds() < seconds;
             std::this_thread::sleep_for(std::chrono::milliseconds(1)))
            MPI_Test(&roll, &done, MPI_STATUS_IGNORE);
        return done != 0;
    };
    constexpr double patience = 2; // s
    if (allFailWithin(patience)) {
        if (isRoot()) printError("", message);
        for (int rank = 0; rank < index_; ++rank)
            MPI_Irecv(nullptr, 0, MPI_BYTE, rank, 0, mpi_->failures, &notes[rank]);
        MPI_Waitall(size_, notes.data(), MPI_STATUSES_IGNORE);
        return;
    }
    int lowerFailed = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, mpi_->failures, &lowerFailed, MPI_STATUS_IGNORE);
    if (lowerFailed != 0) std::this_thread::sleep_for(std::chrono::duration<double>(5 * patience));
    else printError(fmt::format(" on rank {}", index_), message);
    MPI_Abort(mpi_->all, EXIT_FAILURE);
}

} // namespace mdmini

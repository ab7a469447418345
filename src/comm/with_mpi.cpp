// This file connects ranks that are processes. No other file calls MPI.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <thread>

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "comm/mpi_session.h"
#include "device/timings.h"

namespace mdmini {
namespace {

int messageSize(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(std::numeric_limits<int>::max()))
        throw Error("A message of {} MiB between two ranks is more than MPI can count. Use more ranks.", bytes >> 20U);
    return static_cast<int>(bytes);
}

class MpiChannel final : public Channel {
public:
    /// Connects the processes of `parent` that give the same `group`. Its messages meet nobody else's.
    MpiChannel(MPI_Comm parent, int group) {
        MPI_Comm_split(parent, group, 0, &all_);
        MPI_Comm_dup(all_, &failures_);
        MPI_Comm_rank(all_, &index);
        MPI_Comm_size(all_, &size);
        MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, index, MPI_INFO_NULL, &node_);
        int nodeSize = 0;
        MPI_Comm_size(node_, &nodeSize);
        onNode.resize(nodeSize);
        MPI_Allgather(&index, 1, MPI_INT, onNode.data(), 1, MPI_INT, node_);
    }
    ~MpiChannel() override {
        for (MPI_Comm* own : {&node_, &failures_, &all_}) MPI_Comm_free(own);
    }
    MpiChannel(const MpiChannel&) = delete;
    MpiChannel& operator=(const MpiChannel&) = delete;

    void exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) override {
        std::vector<MPI_Request> requests;
        for (int rank = 0; rank < size; ++rank) {
            if (!skipped.empty() && skipped[rank]) continue;
            const char* from = static_cast<const char*>(sent) + route.sent[rank].start;
            char* to = static_cast<char*>(received) + route.received[rank].start;
            if (rank == index) {
                std::copy_n(from, route.sent[rank].size, to);
                continue;
            }
            if (const int bytes = messageSize(route.received[rank].size); bytes > 0)
                MPI_Irecv(to, bytes, MPI_BYTE, rank, 0, all_, &requests.emplace_back());
            if (const int bytes = messageSize(route.sent[rank].size); bytes > 0)
                MPI_Isend(from, bytes, MPI_BYTE, rank, 0, all_, &requests.emplace_back());
        }
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    }

    void swapBlocks(const void* sent, void* received, std::size_t bytesEach, bool withinNode) override {
        const int count = messageSize(bytesEach);
        MPI_Alltoall(sent, count, MPI_BYTE, received, count, MPI_BYTE, withinNode ? node_ : all_);
    }

    void pass(std::vector<std::byte>& bytes, int to, int from) override {
        MPI_Sendrecv_replace(bytes.data(), messageSize(bytes.size()), MPI_BYTE, to, 0, from, 0, all_,
                             MPI_STATUS_IGNORE);
    }

    void sum(std::span<double> values) override {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, all_);
    }

    std::unique_ptr<Channel> split(int groupSize, Fate /*fate*/) override {
        return std::make_unique<MpiChannel>(all_, index / groupSize);
    }

    // Most errors strike all ranks alike, and those can leave in good order. If some ranks do not turn up, they are
    // waiting for this one's data and must be killed. Either way the lowest rank that failed gives the message.
    void fail(const std::string& message) override {
        if (size == 1) return printError("", message);

        std::vector<MPI_Request> notes(size, MPI_REQUEST_NULL);
        for (int rank = index + 1; rank < size; ++rank)
            MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, failures_, &notes[rank]);
        MPI_Request roll = MPI_REQUEST_NULL;
        MPI_Ibarrier(failures_, &roll);
        const auto allFailWithin = [&](double seconds) {
            int done = 0;
            for (const Stopwatch watch; done == 0 && watch.seconds() < seconds;
                 std::this_thread::sleep_for(std::chrono::milliseconds(1)))
                MPI_Test(&roll, &done, MPI_STATUS_IGNORE);
            return done != 0;
        };
        constexpr double patience = 2; // s
        if (allFailWithin(patience)) {
            if (index == 0) printError("", message);
            for (int rank = 0; rank < index; ++rank) MPI_Irecv(nullptr, 0, MPI_BYTE, rank, 0, failures_, &notes[rank]);
            MPI_Waitall(size, notes.data(), MPI_STATUSES_IGNORE);
            return;
        }
        int lowerFailed = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, failures_, &lowerFailed, MPI_STATUS_IGNORE);
        if (lowerFailed != 0) std::this_thread::sleep_for(std::chrono::duration<double>(5 * patience));
        else printError(fmt::format(" on rank {}", index), message);
        MPI_Abort(all_, EXIT_FAILURE);
    }

private:
    MPI_Comm all_ = MPI_COMM_NULL, node_ = MPI_COMM_NULL;
    MPI_Comm failures_ = MPI_COMM_NULL; // It is apart from the rest, where other ranks may be waiting for data.
};

} // namespace

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): only a session may start MPI
std::unique_ptr<Channel> MpiSession::join() {
    if (launchedCount().value_or(1) == 1) return std::move(connectThreads(1).front());
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    return std::make_unique<MpiChannel>(MPI_COMM_WORLD, 0);
}

MpiSession::~MpiSession() {
    int started = 0;
    MPI_Initialized(&started);
    if (started != 0) MPI_Finalize();
}

bool MpiSession::isCudaAware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA) // This is MPICH.
    int isAware = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &isAware) == MPI_SUCCESS && isAware != 0;
#else
    return false;
#endif
}

std::optional<std::string> MpiSession::libraryVersion() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string version = text.data();
    return version.substr(0, version.find_first_of(",\n"));
}

} // namespace mdmini

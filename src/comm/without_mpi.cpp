// Stands in for with_mpi.cpp where there is no MPI: there is one rank, which has only itself to send to.
#include <cstring>

#include "base/error.h"
#include "comm/launch.h"
#include "comm/ranks.h"

namespace mdmini {

struct Ranks::Communicators {};

MpiSession::MpiSession() = default;
MpiSession::~MpiSession() = default;

Ranks::Ranks(std::optional<Communicator> /*members*/) {}
Ranks::~Ranks() = default;

bool Ranks::isCudaAware() { return false; }
std::optional<std::string> Ranks::libraryVersion() { return {}; }

void Ranks::exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) {
    if (skipped.empty() || !skipped[0]) swapBytes(sent, received, route.sendSize(0), false);
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): with MPI they cannot be
void Ranks::swapBytes(const void* sent, void* received, std::size_t bytesEach, bool /*withinNode*/) {
    if (bytesEach > 0) std::memcpy(received, sent, bytesEach);
}

void Ranks::sum(std::span<double> /*values*/) {}
void Ranks::barrier() {}
void Ranks::fail(const std::string& message) { printError("", message); }
// NOLINTEND(readability-convert-member-functions-to-static)

void launchRanks(int ranks, const std::vector<std::string>& /*arguments*/) {
    throw Error("{} ranks need MPI, and this mdmini was built without. Run one rank, or install MPI and build with "
                "-DMDMINI_MPI=ON.",
                ranks);
}

} // namespace mdmini

// Stands in for with_mpi.cpp where there is no MPI. Ranks can still be threads.
#include "comm/mpi_session.h"

namespace mdmini {

MpiSession::~MpiSession() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): only a session may start MPI
std::unique_ptr<Channel> MpiSession::join() { return std::move(connectThreads(1).front()); }

bool MpiSession::isCudaAware() { return false; }
std::optional<std::string> MpiSession::libraryVersion() { return {}; }

} // namespace mdmini

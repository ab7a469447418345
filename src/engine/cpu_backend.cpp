// Compiles the engine for the CPU.
#include "comm/cpu_transport.h"
#include "engine/pipeline.h"
#include "forces/cpu_short_range.h"
#include "forces/pme/cpu_pme.h"
#include "integrate/cpu_moves.h"

namespace mdmini {

template <> struct Loops<CpuDevice> {
    using ShortRange = CpuShortRange;
    using Pme = CpuPme;
    using Transport = CpuTransport;
};

std::unique_ptr<Backend> makeCpuBackend(const BackendJob& job, const DeviceOptions& options) {
    return std::make_unique<Pipeline<CpuDevice>>(job, options);
}

} // namespace mdmini

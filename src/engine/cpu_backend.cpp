// Compiles the engine for the CPU.
#include "atoms/cpu_transfers.h"
#include "engine/domain_pipeline.h"
#include "forces/cpu_short_range.h"
#include "forces/pme/cpu_pme.h"
#include "integrate/cpu_moves.h"

namespace mdmini {

template <> struct Loops<CpuDevice> {
    using ShortRange = CpuShortRange;
    using Pme = CpuPme;
    using Transport = CpuTransport;

    /// A partition is cheap beside the steps of a CPU, so the halo is kept thin.
    static double haloSlack(double /*domainWidth*/) { return 0.2; }
};

std::unique_ptr<Backend> makeCpuBackend(const BackendJob& job, const DeviceOptions& options) {
    return makePipeline<CpuDevice>(job, options);
}

} // namespace mdmini

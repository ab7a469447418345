#include "app/build_info.h"

#include <fftw3.h>

#include "base/version.h"
#include "build_settings.h"
#include "comm/mpi_session.h"
#include "device/cpu/simd.h"
#include "hardware/gpu_diagnosis.h"
#include "hardware/machine.h"
#include "io/tpr.h"

namespace mdmini {
namespace {

const char* debugInfoName(DebugInfo info) {
    constexpr std::array names{"none", "-lineinfo", "debug (-G)"};
    return names.at(static_cast<int>(info));
}

Json cudaJson(const CudaBuild& build) {
    const DeviceCode& code = build.code;
    return Json::object({{"toolkit", build.toolkit},
                         {"runtime", cudaVersionText(build.runtime)},
                         {"cufft", build.cufft},
                         {"flags", build.flags},
                         {"file", code.file},
                         {"sass", code.names(CodeKind::Sass)},
                         {"ptx", code.names(CodeKind::Ptx)},
                         {"lto", code.names(CodeKind::LtoIr)},
                         {"debug", code.debugInfo == DebugInfo::Full},
                         {"lineinfo", code.debugInfo != DebugInfo::None},
                         {"relocatable", code.relocatable}});
}

} // namespace

std::string versionText() {
    std::string text = programName() + '\n';
    const auto line = [&](std::string_view label, std::string_view value) {
        text += fmt::format("{:<12} {}\n", label, value);
    };
    line("Reads:", fmt::format(".tpr versions {} to {} ({})", oldestTprVersion, newestTprVersion, tprReleases));
    line("Precision:", "mixed");
    if (const std::optional<CudaBuild> build = gpuRuntime().build()) {
        line("GPU support:", fmt::format("CUDA toolkit {}, runtime {}, cuFFT {}", build->toolkit,
                                         cudaVersionText(build->runtime), build->cufft));
        line("Compiled in:", fmt::format("{}; in {}", build->code.listTargets(), build->code.file));
        line("Debug info:", debugInfoName(build->code.debugInfo));
        line("CUDA flags:", build->flags);
    } else {
        line("GPU support:", "none");
    }
    line("CPU FFT:", static_cast<const char*>(fftwf_version));
    line("CPU SIMD:", nameOf(simdLevel()));
    line("MPI:", MpiSession::libraryVersion().value_or("none"));
    line("hwloc:", Machine::libraryVersion());
    line("Compiler:", MDMINI_COMPILER);
    line("C++ flags:", MDMINI_CXX_FLAGS);
    return text;
}

Json versionJson() {
    const std::optional<CudaBuild> build = gpuRuntime().build();
    return Json::object({{"version", MDMINI_VERSION},
                         {"compiler", MDMINI_COMPILER},
                         {"flags", MDMINI_CXX_FLAGS},
                         {"fftw", static_cast<const char*>(fftwf_version)},
                         {"mpi", MpiSession::libraryVersion()},
                         {"hwloc", Machine::libraryVersion()},
                         {"cuda", build ? cudaJson(*build) : Json()}});
}

} // namespace mdmini

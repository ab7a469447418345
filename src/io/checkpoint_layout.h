// The numbers that the writer and the reader of checkpoints share.
#pragma once

#include <string>

#include <fmt/ranges.h>

#include "io/md5.h"

namespace mdmini::cpt {

constexpr int startMagic = 171817, endMagic = 171819;

// Three sets of bits say which entries follow, in this order.
namespace state {
enum Entry {
    Box = 1,
    RelativeBox,
    BoxVelocity,
    Pressure,
    FrictionIntegral,
    RemovedEnergy,
    X,
    V,
    Friction = 18,
    BarostatWork = 27
};
}
namespace kinetic {
enum Entry {
    BathCount,
    HalfStep,
    LambdaSlope,
    CosineMomentum,
    FullStep,
    OlderHalfStep,
    FullScale,
    HalfScale,
    VelocityScale
};
}
namespace energy {
enum Entry { TermCount, SquaredDeviations, Total, Samples, RunTotal, RunSamples, Steps, RunSteps };
}

enum class Type { Integer, Float, Double };

constexpr unsigned bit(int entry) { return 1U << static_cast<unsigned>(entry); }

/// The second text of the header, which GROMACS ignores: this, the version of mdmini's additions, and a checksum.
constexpr std::string_view sealStart = "mdmini checkpoint ";
constexpr int ownVersion = 1;

/// For all that follows it in the file.
inline std::string sealFor(std::string_view rest) {
    return fmt::format("{}{} md5 {:02x}", sealStart, ownVersion, fmt::join(md5Of(rest), ""));
}

constexpr std::string_view caughtUp = "velocities at the full step";

} // namespace mdmini::cpt

// This file has the numbers that the writer and the reader of checkpoints share.
#pragma once

#include <string>

#include <fmt/ranges.h>

#include "io/md5.h"

namespace mdmini::cpt {

constexpr int startMagic = 171817, endMagic = 171819;

// Three sets of bits say which entries follow, in this order.
namespace state {
enum Entry {
    LambdaVector,
    Box,
    RelativeBox,
    BoxVelocity,
    Pressure,
    FrictionIntegral,
    RemovedEnergy,
    X,
    V,
    RestraintAge = 13,
    RestraintAverages,
    Friction = 18,
    LambdaState = 24,
    BarostatWork = 27,
    PullCentres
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
enum Entry {
    TermCount,
    SquaredDeviations,
    Total,
    Samples,
    RunTotal,
    RunSamples,
    Steps,
    RunSteps,
    DhdlCount,
    DhdlColumns,
    DhdlTime,
    DhdlLambda
};
constexpr unsigned dhdlEntries = 0xFU << DhdlCount;
} // namespace energy

enum class Type { Integer, Float, Double };

constexpr unsigned bit(int entry) { return 1U << static_cast<unsigned>(entry); }

/// The seal is the header's second text, which GROMACS ignores: this, the version of mdmini's additions and a checksum.
constexpr std::string_view sealStart = "mdmini checkpoint ";
/// The second version adds the state and the files of force terms. A run that has neither writes the first.
constexpr int plainVersion = 1, termsVersion = 2;

/// Returns the seal for all that follows it in the file.
inline std::string sealFor(int version, std::string_view rest) {
    return fmt::format("{}{} md5 {:02x}", sealStart, version, fmt::join(md5Of(rest), ""));
}

constexpr std::string_view caughtUp = "velocities at the full step";

} // namespace mdmini::cpt

// Encodes .edr energy files, which hold the names of the terms and then frames with running sums.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace mdmini {

struct EnergyTerm {
    std::string name, unit;
    double value;
};

using EnergyTerms = std::vector<EnergyTerm>;

/// The sum of each term and of its squared deviations, by Welford's update.
struct EnergySums {
    void add(const EnergyTerms& terms);

    std::int64_t samples = 0;
    std::vector<double> total, squaredDeviations;
};

/// The step and time of a frame, in ps, and the number of steps since the frame before.
struct EdrFrame {
    std::int64_t step, stepsCovered;
    double time, dt;
};

/// An EdrBlock holds the further data of a method. The kinds of part are in the order of their numbers in the file.
struct EdrBlock {
    int id;
    std::vector<std::variant<std::vector<int>, std::vector<float>, std::vector<double>>> parts;
};

std::string encodeEdrHeader(const EnergyTerms& terms);
/// `sums` covers the samples since the frame before.
std::string encodeEdrFrame(const EdrFrame& frame, const EnergyTerms& terms, const EnergySums& sums,
                           const std::vector<EdrBlock>& blocks = {});

} // namespace mdmini

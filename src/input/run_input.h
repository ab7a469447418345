#pragma once

#include "input/parameters.h"
#include "input/topology.h"

namespace mdmini {

/// The system at one step. Arrays that were not asked for are empty.
struct Frame {
    std::int64_t step = 0;
    double time = 0;
    Mat3 box{};
    std::vector<Vec3> x, v, f;
};

/// Everything in a .tpr that a run needs.
struct RunInput {
    std::string writer; // such as "VERSION 2024.5"
    int formatVersion = 0;
    bool doublePrecision = false;
    Parameters parameters;
    Topology topology;
    DMat3 box{}, boxVelocity{};
    std::vector<Vec3> x, v;
};

} // namespace mdmini

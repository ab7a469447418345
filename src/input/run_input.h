// A run input and a frame of a trajectory, as plain structs.
#pragma once

#include <map>

#include "input/parameters.h"
#include "input/topology.h"

namespace mdmini {

/// The system at one step. Arrays that were not asked for are empty.
struct Frame {
    std::int64_t step = 0;
    double time = 0;
    Mat3 box{};
    std::vector<Vec3> x, v, f;
    std::optional<double> lambda{}; // A .trr has the component Lambda::Fep.
};

/// A BondedCurve is the table of a tabulated bonded term.
struct BondedCurve {
    struct Point {
        double energy, slope; // The slope is per spacing.
    };

    double first, spacing; // nm or rad
    std::vector<Point> points;
};

/// Returns what a tabulated term's table is known by: the term's number of atoms, and the table's own number.
inline std::pair<int, int> tableOf(const ParameterSet& set) {
    return {info(set.function).atoms, static_cast<int>(set.values[1])};
}

/// Everything in a .tpr that a run needs.
struct RunInput {
    std::string writer; // such as "VERSION 2024.5"
    int formatVersion = 0;
    bool doublePrecision = false;
    Parameters parameters;
    Topology topology;
    DMat3 box{}, boxVelocity{};
    std::vector<Vec3> x, v;
    std::map<std::pair<int, int>, BondedCurve> tables; // These are in files of their own; see `tableOf`.

    DMat3 cell() const { return parameters.cellOf(box); }

    /// Returns the number of groups whose centre-of-mass motion is removed.
    int comGroupCount() const {
        return parameters.removesComMotion() ? static_cast<int>(topology.groups(GroupKind::CentreOfMass).names.size())
                                             : 0;
    }
    /// Returns the number of those whose rotation is removed too.
    int spinGroupCount() const { return parameters.commMode == mdp::CommMode::Angular ? comGroupCount() : 0; }
    /// One pass over the atoms sums the kinetic energy of a temperature group and the momentum of a centre-of-mass
    /// group. Returns the number of such passes.
    int motionGroupCount() const {
        return std::max(static_cast<int>(parameters.temperatureGroups.size()), comGroupCount());
    }
};

} // namespace mdmini

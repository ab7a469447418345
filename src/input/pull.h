// The .mdp settings of the pull code.
#pragma once

#include <string>
#include <vector>

#include "physics/lambda.h"

namespace mdmini {

namespace mdp {
enum class PullType { Umbrella, Constraint, ConstantForce, FlatBottom, FlatBottomHigh, External };
enum class PullGeometry {
    Distance,
    Direction,
    Cylinder,
    DirectionPeriodic,
    DirectionRelative,
    Angle,
    Dihedral,
    AngleAxis,
    Transformation
};
} // namespace mdp

struct PullGroup {
    std::vector<int> atoms;
    std::vector<double> weights; // none, or one for each atom
    int pbcAtom = -1;            // Without one, a group of several atoms has cosine weighting.
};

/// This is all of a coordinate but its expression. Angles are in degrees in `init` and `rate`, and in radians in `k`.
struct PullCoordinate {
    mdp::PullType type;
    mdp::PullGeometry geometry;
    int groupCount;
    std::array<int, 6> groups; // Each two give a vector. Group 0 stands for `origin`.
    DVec3 axes;                // 1 for those in pull-coord-dim, and 0 for the others
    DVec3 origin, direction;
    double init, rate;
    Ends<double> k;

    MD_HD bool isAngle() const {
        return geometry >= mdp::PullGeometry::Angle && geometry <= mdp::PullGeometry::AngleAxis;
    }
    MD_HD bool isConstraint() const { return type == mdp::PullType::Constraint; }
};

struct Pull {
    std::vector<PullGroup> groups;
    std::vector<PullCoordinate> coordinates;
    std::vector<std::string> expressions; // by coordinate
    double cylinderRadius = 0, constraintTolerance = 0;
    bool followsPreviousCentre = false;

    int nstxout = 0, nstfout = 0;
    bool printsCentres = false, printsReference = false, printsComponents = false;
    bool averagesPositions = false, averagesForces = false;
};

/// Checkpoints keep the groups' centres of the previous step under this name.
constexpr const char* pullCentresName = "pull centres";

} // namespace mdmini

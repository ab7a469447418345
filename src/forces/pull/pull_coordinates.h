// The operations that work on all pull coordinates, in one thread: their values, forces and constraints.
#pragma once

#include "forces/pull/expression.h"
#include "forces/pull/pull_geometry.h"
#include "forces/pull/pull_groups.h"

namespace mdmini::pull {

/// This is what a step has found out about a coordinate. It has doubles only, so that the files can average it as such.
struct CoordinateState {
    double value, target;
    Vectors vectors;
    std::array<DVec3, 6> centres;
    double force;
};
constexpr int valuesPerCoordinate = sizeof(CoordinateState) / sizeof(double);

/// This is the first thing that has gone wrong. It too has doubles only, as all state has.
struct Fault {
    static constexpr double none = 0, nearsOtherImage = 1, targetOutOfRange = 2, emptyCylinder = 3;

    double kind, coordinate, step;
};

/// The sums for a file's next row: a count of steps, and then the values of each coordinate.
struct RowSums {
    double* values; // null unless the file has averages
    int interval;
};

struct Coordinates {
    Groups in;
    int groupCount, count;
    CoordinateState* states;
    Fault* fault;
    std::array<RowSums, 2> rows;
    const double* totals; // of SumGroups
    StepClock clock;
    double lead; // Constraints aim at their targets of so much later.
    StepWork work;
    GlobalSums sums;

    MD_HD void flag(double kind, int c) const {
        if (fault->kind == Fault::none) *fault = {kind, static_cast<double>(c), static_cast<double>(clock.step())};
    }

    MD_HD double targetFor(int c) const {
        return targetOf(in.coordinates[c], clock.time() + (in.coordinates[c].isConstraint() ? lead : 0));
    }

    MD_HD DVec3 centreOf(int g) const {
        const Group& group = in.groups[g];
        const DVec3 sum = vectorAt(totals + sumsPerGroup * g);
        if (group.kind == Group::Kind::Plain) return in.states[g].reference + sum;
        DVec3 centre{};
        centre[group.axis] = (wrapped(std::atan2(sum.y, sum.x) - pi) + pi) * in.periodOf(group) / (2 * pi);
        return centre;
    }

    /// Adds -1/2 F (x) r, of which the row is the force's.
    MD_HD void addVirial(DVec3 force, DVec3 r) const {
        if (!work.energy || !in.particles.leads()) return;
        std::array<double, 6> upper{}, lower{};
        addOuter(upper, -0.5 * force, r);
        addOuter(lower, r, -0.5 * force);
        for (int k = 0; k < 6; ++k) sums.add(0, sum::virial + k, upper[k]);
        for (int k = 3; k < 6; ++k) sums.add(0, sum::skewVirial + k - 3, lower[k] - upper[k]);
    }

    /// Adds this step to the averages. Each frame of a rerun stands alone.
    MD_HD void record() const {
        const auto* now = reinterpret_cast<const double*>(states);
        for (const RowSums& row : rows) {
            if (row.values == nullptr) continue;
            const bool restarts = work.motion != Motion::Integrate || (clock.step() - 1) % row.interval == 0;
            for (int k = 0; k <= count * valuesPerCoordinate; ++k)
                row.values[k] = (restarts ? 0 : row.values[k]) + (k == 0 ? 1 : now[k - 1]);
        }
    }
};

/// Puts the reference of a cylinder on its axis, where the layer would be if the coordinate had its target value.
struct PlaceCylinders {
    Coordinates all;

    MD_HD void operator()(int g) const {
        const Group& group = all.in.groups[g];
        if (group.kind != Group::Kind::Cylinder) return;
        const PullCoordinate& c = all.in.coordinates[group.coordinate];
        all.in.states[g].reference = all.centreOf(c.groups[1]) - all.targetFor(group.coordinate) * c.direction;
    }
};

/// Finds the centres and the coordinates, and from their potentials the force on each group.
struct EvaluateCoordinates {
    Coordinates all;
    const double* cylinderTotals;
    DVec3* previousCentres;
    const Instruction* program;
    const Span* expressions;
    const Lambdas* lambdas;
    int energyColumn, slopeColumn; // 0 if there is none
    bool records;

    MD_HD void operator()(int /*only*/) const {
        for (int g = 0; g < all.groupCount; ++g) findCentre(g);
        for (int c = 0; c < all.count; ++c) findValue(c);
        for (int c = 0; c < all.count; ++c) findForce(c);
        for (int c = all.count - 1; c >= 0; --c) {
            if (all.in.coordinates[c].geometry != Geometry::Transformation) pushGroups(c);
            else if (const double force = all.states[c].force; force != 0)
                for (int source = 0; source < c; ++source)
                    all.states[source].force += force * transform(c, source).slope;
        }
        if (records) all.record();
    }

private:
    MD_HD void findCentre(int g) const {
        const Group& group = all.in.groups[g];
        GroupState& state = all.in.states[g];
        state.push = {};
        if (group.kind == Group::Kind::Cylinder) {
            const double* sums = cylinderTotals + sumsPerGroup * g;
            if (!(sums[0] > 0)) all.flag(Fault::emptyCylinder, group.coordinate);
            state.weight = sums[0] > 0 ? sums[0] : 1;
            state.mean = sums[1] / state.weight;
            state.centre = state.reference + state.mean * all.in.coordinates[group.coordinate].direction;
            return;
        }
        state.centre = all.centreOf(g);
        if (previousCentres != nullptr) previousCentres[g] = state.centre;
        if (group.kind != Group::Kind::Cosine) return;
        state.weight = norm(vectorAt(all.totals + sumsPerGroup * g));
        state.mean = 2 * pi * state.centre[group.axis] / all.in.periodOf(group);
    }

    MD_HD Dual transform(int c, int source) const {
        return runExpression(program, expressions[c], all.clock.time(), [&](int index) {
            return Dual{all.states[index].value, index == source ? 1.0 : 0.0};
        });
    }

    MD_HD void findValue(int c) const {
        const PullCoordinate& coordinate = all.in.coordinates[c];
        CoordinateState& state = all.states[c];
        state.target = all.targetFor(c);
        const bool isAngle = coordinate.isAngle() && coordinate.geometry != Geometry::Dihedral;
        if ((coordinate.geometry == Geometry::Distance || isAngle) && coordinate.type != mdp::PullType::ConstantForce &&
            (state.target < 0 || (isAngle && state.target > pi + 1e-6)))
            all.flag(Fault::targetOutOfRange, c);
        for (int k = 0; k < coordinate.groupCount; ++k) state.centres[k] = all.in.states[coordinate.groups[k]].centre;
        const auto placeOf = [&](int k) { return coordinate.groups[k] == 0 ? coordinate.origin : state.centres[k]; };
        for (int k = 0; 2 * k < coordinate.groupCount; ++k) {
            DVec3 near =
                coordinate.geometry == Geometry::DirectionPeriodic ? state.target * coordinate.direction : DVec3{};
            if (all.fault->kind == Fault::nearsOtherImage)
                near = state.vectors[k]; // Until the run has stopped, no image changes.
            state.vectors[k] =
                elementwise(coordinate.axes, near + all.in.nearestImage(placeOf(2 * k + 1) - placeOf(2 * k) - near));
            if (nearsOtherImage(coordinate, state.vectors[k], all.in.particles.cell->box.vectors.as<double>()))
                all.flag(Fault::nearsOtherImage, c);
        }
        state.value = coordinate.geometry == Geometry::Transformation ? transform(c, -1).value
                                                                      : measure(coordinate, state.vectors).value;
    }

    MD_HD void findForce(int c) const {
        const PullCoordinate& coordinate = all.in.coordinates[c];
        const UnitBias bias = unitBias(coordinate, all.states[c].value, all.states[c].target);
        const double k = mix(coordinate.k[0], coordinate.k[1], (*lambdas)[Lambda::Restraint]);
        all.states[c].force = k * bias.force;
        if (!all.in.particles.leads()) return;
        if (energyColumn != 0) all.sums.add(0, energyColumn, k * bias.energy);
        if (slopeColumn != 0) all.sums.add(0, slopeColumn, (coordinate.k[1] - coordinate.k[0]) * bias.energy);
    }

    /// As in GROMACS, the virial leaves out a periodic direction, the torque on a relative one, and radial forces.
    MD_HD void pushGroups(int c) const {
        const PullCoordinate& coordinate = all.in.coordinates[c];
        const CoordinateState& state = all.states[c];
        const Vectors gradient = measure(coordinate, state.vectors).gradient;
        for (int k = 0; 2 * k < coordinate.groupCount; ++k) {
            const DVec3 force = state.force * gradient[k];
            all.in.states[coordinate.groups[2 * k]].push -= force;
            all.in.states[coordinate.groups[2 * k + 1]].push += force;
            if (coordinate.geometry != Geometry::DirectionPeriodic &&
                (coordinate.geometry != Geometry::DirectionRelative || k == 0))
                all.addVirial(force, state.vectors[k]);
        }
        if (coordinate.geometry != Geometry::Cylinder) return;
        const GroupState& layer = all.in.states[coordinate.groups[0]];
        const double* sums = cylinderTotals + sumsPerGroup * coordinate.groups[0];
        all.in.states[coordinate.groups[1]].push -=
            (state.force / layer.weight) * (vectorAt(sums + 5) - layer.mean * vectorAt(sums + 2));
    }
};

/// Finds how far each group must move after a step, for its constraints to hold. They are swept until all do.
struct SolveConstraints {
    Coordinates all; // Its totals are those of the new positions.
    double tolerance, inverseDt;

    MD_HD void operator()(int /*only*/) const {
        constexpr int mostSweeps = 100;
        for (int g = 0; g < all.groupCount; ++g) all.in.states[g].push = {};
        bool hasMoved = true;
        for (int sweep = 0; hasMoved && sweep < mostSweeps; ++sweep) {
            hasMoved = false;
            for (int c = 0; c < all.count; ++c)
                if (all.in.coordinates[c].isConstraint() && correct(c) >= tolerance) hasMoved = true;
        }
        for (int c = 0; c < all.count; ++c) {
            const PullCoordinate& coordinate = all.in.coordinates[c];
            if (!coordinate.isConstraint() || coordinate.geometry == Geometry::DirectionPeriodic) continue;
            const DVec3 along = directionOf(c);
            all.addVirial(all.states[c].force * along, std::abs(all.states[c].value) * along);
        }
        if (all.work.motion == Motion::Integrate) all.record();
    }

private:
    MD_HD DVec3 directionOf(int c) const { return measure(all.in.coordinates[c], all.states[c].vectors).gradient[0]; }
    MD_HD DVec3 moveOf(int g) const { return all.centreOf(g) - all.in.states[g].centre + all.in.states[g].push; }

    /// Moves the two groups along the direction that they had before the step, and returns by how much.
    MD_HD double correct(int c) const {
        const PullCoordinate& coordinate = all.in.coordinates[c];
        CoordinateState& state = all.states[c];
        const int first = coordinate.groups[0], second = coordinate.groups[1];
        const DVec3 along = directionOf(c),
                    now = state.vectors[0] + elementwise(coordinate.axes, moveOf(second) - moveOf(first));
        const double parallel = dot(now, along);
        double length = state.target - parallel;
        if (coordinate.geometry == Geometry::Distance)
            length = std::copysign(std::sqrt(std::max(square(state.target) - norm2(now) + square(parallel), 0.0)),
                                   parallel) -
                     parallel;
        const double inverseMass = all.in.groups[first].inverseMass + all.in.groups[second].inverseMass;
        all.in.states[first].push -= (length * all.in.groups[first].inverseMass / inverseMass) * along;
        all.in.states[second].push += (length * all.in.groups[second].inverseMass / inverseMass) * along;
        state.force += length * square(inverseDt) / inverseMass;
        return std::abs(length);
    }
};

} // namespace mdmini::pull

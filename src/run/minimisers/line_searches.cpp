// This file minimises the energy by conjugate gradients or L-BFGS. Each iteration searches along one direction for a
// lower energy, though not for the lowest. The device evaluates the trials, and the host keeps the directions.
#include <limits>

#include "run/minimisers/directions.h"
#include "run/minimisers/minimiser.h"
#include "run/schedule.h"

namespace mdmini {
namespace {

class LineSearches final : public Minimiser {
public:
    LineSearches(const Run& run, bool isConjugate)
        : Minimiser(run, isConjugate ? "Polak-Ribiere Conjugate Gradients" : "Low-Memory BFGS Minimizer"),
          isConjugate_(isConjugate) {
        followForces();
    }

private:
    static constexpr double epsilon = std::numeric_limits<float>::epsilon();

    /// A Point lies on the line of a search. Without a result, it lies beyond what can be evaluated.
    struct Point {
        double length, energy = HUGE_VAL, slope = HUGE_VAL;
        std::optional<Evaluation> result{};
        AtomVectors forces{};
    };

    void iterate() override {
        step_ = iterations_++;
        writeDueFrame(step_);
        if (std::optional<Point> lower = searchLine()) {
            accept(std::move(*lower->result));
            turn(*lower);
        } else {
            isStuck_ = followsForces_;
            followForces();
        }
        show(best_, "", '\n');
        const bool isLast = hasConverged() || isStuck_ || isOutOfSteps();
        if (isLast || isDue(step_, parameters_.nstenergy) || isDue(step_, parameters_.nstlog)) writeEnergies();
    }

    bool isOutOfSteps() const override { return parameters_.nsteps >= 0 && iterations_ > parameters_.nsteps; }
    std::int64_t stepsToReport() const override { return hasConverged() || isStuck_ ? step_ : iterations_; }

    /// Returns the forces of the last evaluation, on every rank.
    AtomVectors currentForces() const { return joined(run_.ranks.gatherLists(run_.backend.state().v)); }

    /// Starts afresh, along the forces.
    void followForces() {
        direction_ = forces_;
        followsForces_ = true;
        hessian_.forget();
        length_ = (isConjugate_ ? parameters_.emstep : 1) / std::sqrt(dot(forces_, forces_));
    }

    /// Chooses the next direction, once a search has ended at this point.
    void turn(Point& reached) {
        if (isConjugate_) {
            followsForces_ = isDue(step_, parameters_.nstcgsteep);
            direction_ = followsForces_ ? reached.forces : conjugateDirection(reached.forces, forces_, direction_);
            constexpr double golden = 1.618034;
            length_ *= reached.length == length_ && reached.slope < 0 ? golden : 1 / golden;
        } else {
            hessian_.learn(reached.length, direction_, forces_, reached.forces);
            direction_ = hessian_.times(reached.forces);
            followsForces_ = hessian_.isEmpty();
            length_ = 1;
        }
        forces_ = std::move(reached.forces);
        if (dot(direction_, forces_) > 0) return;
        direction_ = forces_;
        followsForces_ = true;
    }

    Point tryLength(double length) {
        Point point{.length = length, .result = tryMove(length, direction_)};
        if (!point.result) return point;
        point.forces = currentForces();
        point.energy = point.result->potential();
        point.slope = -dot(direction_, point.forces);
        return point;
    }

    /// Returns the last trial, if it is worth going there.
    std::optional<Point> searchLine() {
        double farthest = 0;
        for (const Vec3 d : direction_)
            farthest = std::max<double>({farthest, std::abs(d.x), std::abs(d.y), std::abs(d.z)});
        while (!isConjugate_ && length_ * farthest > parameters_.emstep && parameters_.emstep > 0) length_ /= 10;
        if (!(length_ * farthest > epsilon)) return {}; // No atom would move.

        const double start = best_.potential();
        Point near{0, start, -dot(direction_, forces_)}, far = tryLength(length_);
        // Close to the minimum the energies drown in rounding errors, while the slope can still be trusted.
        const double tolerated = start + std::sqrt(epsilon) * std::abs(start);
        if (far.energy < start || (far.slope < 0 && far.energy < tolerated)) return far;

        constexpr int mostTrials = 20;
        for (int trial = 0; trial < mostTrials; ++trial) {
            const bool bracketsZero = near.slope < 0 && far.slope > 0 && far.result;
            Point between =
                tryLength(mix(near.length, far.length, bracketsZero ? near.slope / (near.slope - far.slope) : 0.5));
            const bool isBeyond = between.slope > 0 || between.energy >= tolerated;
            if (between.energy < tolerated && between.energy <= (isBeyond ? near : far).energy) {
                if (std::abs(between.energy - start) < epsilon * (isConjugate_ ? std::abs(start) : 1)) return {};
                return between;
            }
            (isBeyond ? far : near) = std::move(between);
        }
        return {};
    }

    bool isConjugate_, followsForces_ = true;
    std::int64_t iterations_ = 0;
    AtomVectors forces_ = currentForces(), direction_; // of the best state
    InverseHessian hessian_{parameters_.nbfgscorr};
    double length_ = 0; // of the next first trial
};

} // namespace

std::unique_ptr<Loop> startLineSearches(const Run& run) {
    return std::make_unique<LineSearches>(run, run.model.input.parameters.integrator == mdp::Integrator::Cg);
}

} // namespace mdmini

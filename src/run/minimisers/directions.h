// This file has the rules by which conjugate gradients and L-BFGS choose the direction of their next line search.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/vec.h"

namespace mdmini {

/// These have a vector for every atom.
using AtomVectors = std::vector<Vec3>;

double dot(const AtomVectors& a, const AtomVectors& b);

/// Returns the direction F + beta p of Polak and Ribiere, with beta = (F - F_old) . F / |F_old|^2, after a search along
/// p. If beta is implausibly large, it is F.
AtomVectors conjugateDirection(const AtomVectors& forces, const AtomVectors& oldForces, const AtomVectors& direction);

/// An InverseHessian is the estimate from the last few moves of Nocedal, Math. Comp. 35, 773 (1980).
class InverseHessian {
public:
    explicit InverseHessian(int length) : length_(length) {}

    /// Learns from a move by `scale` times `direction`.
    void learn(double scale, const AtomVectors& direction, const AtomVectors& oldForces, const AtomVectors& forces);
    void forget() { history_.clear(); }
    bool isEmpty() const { return history_.empty(); }
    /// Returns the move to the estimated minimum. Without a history, that is the forces themselves.
    AtomVectors times(AtomVectors forces) const;

private:
    struct Secant {
        AtomVectors move, gradientChange;
        double product; // of the two
    };

    int length_;
    std::deque<Secant> history_; // the newest first
};

} // namespace mdmini

#include "run/minimisers/directions.h"

#include <algorithm>

namespace mdmini {
namespace {

/// Returns a + scale b.
AtomVectors plus(AtomVectors a, double scale, const AtomVectors& b) {
    for (std::size_t k = 0; k < a.size(); ++k) a[k] += static_cast<float>(scale) * b[k];
    return a;
}

AtomVectors scaled(double scale, const AtomVectors& a) { return plus(AtomVectors(a.size()), scale, a); }

} // namespace

double dot(const AtomVectors& a, const AtomVectors& b) {
    double total = 0;
    for (std::size_t k = 0; k < a.size(); ++k) total += dot(a[k].as<double>(), b[k].as<double>());
    return total;
}

AtomVectors conjugateDirection(const AtomVectors& forces, const AtomVectors& oldForces, const AtomVectors& direction) {
    constexpr double largestBeta = 5;
    const double beta = (dot(forces, forces) - dot(oldForces, forces)) / dot(oldForces, oldForces);
    return std::abs(beta) <= largestBeta ? plus(forces, beta, direction) : forces;
}

void InverseHessian::learn(double scale, const AtomVectors& direction, const AtomVectors& oldForces,
                           const AtomVectors& forces) {
    Secant secant{scaled(scale, direction), plus(oldForces, -1, forces), 0};
    secant.product = dot(secant.move, secant.gradientChange);
    if (!(secant.product > 0)) return; // With such a move, the estimate could point uphill.
    history_.push_front(std::move(secant));
    if (std::ssize(history_) > std::max(length_, 1)) history_.pop_back();
}

AtomVectors InverseHessian::times(AtomVectors forces) const {
    if (isEmpty()) return forces;
    std::vector<double> shares;
    for (const Secant& secant : history_) {
        shares.push_back(dot(secant.move, forces) / secant.product);
        forces = plus(std::move(forces), -shares.back(), secant.gradientChange);
    }
    const Secant& newest = history_.front();
    AtomVectors move = scaled(newest.product / dot(newest.gradientChange, newest.gradientChange), forces);
    for (std::size_t k = history_.size(); k-- > 0;) {
        const double share = shares[k] - dot(history_[k].gradientChange, move) / history_[k].product;
        move = plus(std::move(move), share, history_[k].move);
    }
    return move;
}

} // namespace mdmini

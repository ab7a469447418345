// The state of a run of dynamics, as the host and a checkpoint hold it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/vec.h"
#include "physics/thermostat.h"

namespace mdmini {

struct BathState {
    DMat3 kinetic{};
    double removedEnergy = 0;
    Chain friction{}, frictionIntegral{};
};

/// This is all that carries a run of dynamics forward, as it is just before a step. Random numbers follow from the
/// step.
struct State {
    std::int64_t step = 0;
    DMat3 box{}, boxVelocity{};
    DMat3 pressure{}; // of the last energy step; zero if there was none
    double barostatWork = 0;
    std::vector<BathState> baths;
    bool hasKinetic = false;   // the baths' kinetic energies are those after the last move
    bool velocitiesLag = true; // by half a step; velocity Verlet may have caught up
    std::vector<Vec3> x, v;
    std::map<std::string, std::vector<double>> terms{}; // what force terms have registered, by name

    bool isFinite() const {
        const auto total = [](const DMat3& m) { return norm2(m.x) + norm2(m.y) + norm2(m.z); };
        double sum = total(box) + total(boxVelocity) + total(pressure) + barostatWork;
        for (const BathState& bath : baths) {
            sum += total(bath.kinetic) + bath.removedEnergy;
            for (int j = 0; j < longestChain; ++j) sum += bath.friction.at(j) + bath.frictionIntegral.at(j);
        }
        for (const std::vector<Vec3>* vectors : {&x, &v})
            for (const Vec3 value : *vectors) sum += norm2(value);
        for (const auto& [name, values] : terms)
            for (const double value : values) sum += value;
        return std::isfinite(sum);
    }
};

} // namespace mdmini

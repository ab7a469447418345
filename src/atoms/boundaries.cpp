#include "atoms/boundaries.h"

#include <numeric>

namespace mdmini {

std::vector<int> findDomains(Ranks& ranks, IVec3 grid, const std::vector<WeightedPoint>& points, bool balances) {
    std::vector<int> domain(points.size(), 0);
    int pieces = 1;
    for (int axis = 0; axis < 3; pieces *= grid[axis++]) {
        const int parts = grid[axis], bins = 256 * parts; // a cut falls between two bins
        if (parts == 1) continue;
        const auto binOf = [&](std::size_t k) {
            return domain[k] * bins + clampedIndex(points[k].at[axis] * static_cast<float>(bins), bins);
        };
        std::vector<double> weights(static_cast<std::size_t>(pieces) * bins, balances ? 0 : 1);
        if (balances) {
            for (std::size_t k = 0; k < points.size(); ++k) weights[binOf(k)] += points[k].weight;
            ranks.sum(weights);
        }

        std::vector<int> partOfBin;
        for (int piece = 0; piece < pieces; ++piece) {
            const std::span<const double> own =
                std::span(weights).subspan(static_cast<std::size_t>(piece) * bins, bins);
            const double total = std::accumulate(own.begin(), own.end(), 0.0);
            double before = 0;
            for (const double weight : own) {
                partOfBin.push_back(piece * parts +
                                    clampedIndex(static_cast<float>(parts * (before + weight / 2) / total), parts));
                before += weight;
            }
        }
        for (std::size_t k = 0; k < points.size(); ++k) domain[k] = partOfBin[binOf(k)];
    }
    return domain;
}

} // namespace mdmini

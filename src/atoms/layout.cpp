#include "atoms/layout.h"

#include <limits>
#include <numeric>

#include "base/error.h"
#include "physics/box.h"

namespace mdmini {
namespace {

bool hasPme(const Parameters& p) { return p.usesCoulombPme() || p.usesLjPme(); }

int domainsFor(const RunInput& input, int rankCount, const DomainOptions& options) {
    return rankCount > 1 && options.dedicatedPmeRank && hasPme(input.parameters) ? rankCount - 1 : rankCount;
}

/// Returns the most domains along each axis.
/// Any width would be correct, but a domain narrower than half the cut-off is nearly all halo.
IVec3 finestGrid(const RunInput& input) {
    constexpr double most = 1024;
    IVec3 counts{};
    for (int axis = 0; axis < 3; ++axis)
        counts[axis] = static_cast<int>(std::min(2 * input.box[axis][axis] / input.parameters.cutoff(), most));
    return counts;
}

/// Returns the grid with the smallest halo, if any fits. Among equals it cuts x first, as the mesh's slabs do.
std::optional<IVec3> bestGrid(const RunInput& input, int domains) {
    const IVec3 finest = finestGrid(input);
    std::optional<IVec3> best;
    double least = std::numeric_limits<double>::infinity();
    for (int x = std::min(domains, finest.x); x > 0; --x) {
        for (int y = std::min(domains / x, finest.y); y > 0; --y) {
            const IVec3 grid{x, y, domains / (x * y)};
            if (x * y * grid.z != domains || grid.z > finest.z) continue;
            double withHalo = 1;
            for (int axis = 0; axis < 3; ++axis) {
                const double edge = input.box[axis][axis];
                withHalo *= grid[axis] == 1 ? edge : edge / grid[axis] + 2 * input.parameters.cutoff();
            }
            if (withHalo >= 0.999 * least) continue;
            least = withHalo;
            best = grid;
        }
    }
    return best;
}

IVec3 chooseGrid(const RunInput& input, int rankCount, const DomainOptions& options) {
    const int domains = domainsFor(input, rankCount, options);
    const IVec3 finest = finestGrid(input);
    if (const std::optional<IVec3>& g = options.grid) {
        if (g->x * g->y * g->z != domains)
            throw Error("-dd {} {} {} makes {} domains, but there are {} ranks for domains. Change one of the two, or "
                        "leave out -dd.",
                        g->x, g->y, g->z, g->x * g->y * g->z, domains);
        if (g->x > finest.x || g->y > finest.y || g->z > finest.z)
            throw Error("The box is too small for -dd {} {} {}: a domain must be half a cut-off wide, which allows {} "
                        "{} {} at most. Leave out -dd, and use fewer ranks if need be.",
                        g->x, g->y, g->z, finest.x, finest.y, finest.z);
        return *g;
    }
    if (const std::optional<IVec3> grid = bestGrid(input, domains)) return *grid;
    std::vector<int> working;
    for (int count = 1; count < 2 * rankCount; ++count)
        if (bestGrid(input, domainsFor(input, count, options))) working.push_back(count);
    throw Error("The box is too small for {} ranks: a domain must be half a cut-off wide, which allows {} x {} x {} "
                "domains at most. These numbers of ranks work: {}.",
                rankCount, finest.x, finest.y, finest.z, fmt::join(working, ", "));
}

} // namespace

Layout::Layout(const RunInput& input, const EwaldPlan& ewald, int rankCount, const DomainOptions& options)
    : rankCount_(rankCount), grid_(chooseGrid(input, rankCount, options)) {
    if (!ewald.hasMesh()) return;
    if (domainCount() < rankCount) pmeRanks_ = {rankCount - 1, rankCount};
    else pmeRanks_ = {0, std::min({rankCount, ewald.meshSize.x, ewald.meshSize.y})};
}

int Layout::mostRanks(const RunInput& input, int limit, const DomainOptions& options) {
    while (limit > 1 && !options.grid && !bestGrid(input, domainsFor(input, limit, options))) --limit;
    return limit;
}

std::vector<int> Layout::firstAtoms(const RunInput& input, const std::vector<int>& leaders, int rank) const {
    std::vector<int> atoms(rank < domainCount() ? leaders.size() : 0);
    std::iota(atoms.begin(), atoms.end(), 0);
    const Box box = Box::from(input.cell());
    const IVec3 place{rank / (grid_.y * grid_.z), rank / grid_.z % grid_.y, rank % grid_.z};
    for (int axis = 0; axis < 3 && !atoms.empty(); ++axis) {
        const auto along = [&](int atom) { return box.wrap(input.x[leaders[atom]])[axis]; };
        std::vector<float> values(atoms.size());
        std::ranges::transform(atoms, values.begin(), along);
        const auto startOf = [&](int part) {
            if (part == 0 || part == grid_[axis]) return part == 0 ? -HUGE_VALF : HUGE_VALF;
            const auto nth = values.begin() + std::ssize(values) * part / grid_[axis];
            std::ranges::nth_element(values, nth);
            return *nth;
        };
        const float low = startOf(place[axis]), high = startOf(place[axis] + 1);
        std::erase_if(atoms, [&](int atom) { return along(atom) < low || along(atom) >= high; });
    }
    return atoms;
}

PmePart Layout::pmePart(const PmeSettings& settings, int rank) const {
    if (!pmeRanks_.contains(rank)) return {settings, {}, {}};
    const int place = rank - pmeRanks_.begin;
    return {settings, evenShare(settings.size.x, place, pmeRanks_.size()),
            evenShare(settings.size.y, place, pmeRanks_.size())};
}

bool Layout::repeatsMesh(const PmeSettings& settings, bool onGpu) const {
    constexpr int mostPoints = 400000;
    return onGpu && domainCount() == rankCount_ && PmePart::whole(settings).pointCount() <= mostPoints;
}

std::string Layout::describe(bool meshIsRepeated) const {
    std::string text = fmt::format("{} ranks, with {} x {} x {} domains", rankCount_, grid_.x, grid_.y, grid_.z);
    if (meshIsRepeated) return text + " and the whole mesh on each.";
    if (pmeRanks_.size() > 1) return fmt::format("{} and the mesh in {} slabs.", text, pmeRanks_.size());
    return pmeRanks_.size() == 1 ? fmt::format("{} and the mesh on rank {}.", text, pmeRanks_.begin) : text + '.';
}

} // namespace mdmini

// This file decides which rank does what in the domain decomposition.
#pragma once

#include <optional>

#include "comm/transport.h"
#include "input/run_input.h"
#include "model/ewald_plan.h"

namespace mdmini {

/// These are the user's wishes for the decomposition.
struct DomainOptions {
    std::optional<IVec3> grid;
    bool dedicatedPmeRank = false;
    bool balances = true;
    TransportOptions transport{};
    bool splitsMultiprocessors = false;
};

/// A Layout gives the ranks their domains and their slabs of the PME mesh. It follows from the input, the mesh and the
/// flags alone, so every rank makes the same one.
class Layout {
public:
    /// Throws if the box is too small for the ranks, and names counts that work.
    Layout(const RunInput& input, const EwaldPlan& ewald, int rankCount, const DomainOptions& options);

    /// Returns the most ranks, up to `limit`, that the input can be run on.
    static int mostRanks(const RunInput& input, int limit, const DomainOptions& options);

    /// Domains cut the brick along x, then y, then z. The first ranks have one each.
    IVec3 grid() const { return grid_; }
    int domainCount() const { return grid_.x * grid_.y * grid_.z; }
    int rankCount() const { return rankCount_; }

    /// Returns whole update groups for a rank to start from. They are about those that it will keep, so the first
    /// migration needs little room.
    std::vector<int> firstAtoms(const RunInput& input, const std::vector<int>& leaders, int rank) const;

    /// Returns the ranks that have a part of the mesh. There are none without a mesh.
    Span pmeRanks() const { return pmeRanks_; }
    /// Returns a rank's part of the mesh, which may be empty.
    PmePart pmePart(const PmeSettings& settings, int rank) const;

    /// Tells whether every rank solves the whole mesh. That saves two exchanges, and a GPU takes hardly longer for a
    /// small mesh than for a slab of it.
    bool repeatsMesh(const PmeSettings& settings, bool onGpu) const;

    std::string describe(bool meshIsRepeated) const;

private:
    int rankCount_;
    IVec3 grid_{};
    Span pmeRanks_{};
};

/// A Decomposition names the ranks and how they divide the work.
struct Decomposition {
    Ranks& ranks;
    const Layout& layout;
    const DomainOptions& options;
};

} // namespace mdmini
